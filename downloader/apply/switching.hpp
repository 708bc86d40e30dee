#pragma once

#include "downloader/apply/survey.hpp"

// The only code that changes a game's real files.
namespace sprout::downloader {

// Removes what is leaving and takes the journal's steps, durably. Needs no network, and may be stopped at any point and
// run again. Returns false if a file was changed meanwhile, so that it does not match the release.
bool take_steps(const Site& site, Journal& journal, Leaving leaving, const Tell& tell);
// The same, and then saves the journal as the record.
bool carry_out(const Site& site, Journal& journal, Leaving leaving, const Tell& tell);
// Saves a journal whose steps are all taken.
void save_record(const Site& site, Journal& placed);
// Removes the journal and what was staged.
void tidy(const Site& site);

// Removes what the record lists, but for what was edited and the folders that still hold something.
void remove_placed(const Site& site, const PlacedFiles& placed);

}  // namespace sprout::downloader
