#include "core/os/desktop/menu.hpp"

#include "core/error.hpp"
#include "core/os/desktop/known_folder_windows.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout::os {
namespace {

constexpr const wchar_t* kShortcutValue = L"SproutShortcut";

std::wstring key_of(const std::string& id) {
  return L"Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\" + widen(id);
}

std::wstring shown(const std::string& path) { return without_prefix(native_path(path)); }

void set_value(const std::wstring& key, const wchar_t* name, DWORD type, const void* data, size_t size) {
  const LSTATUS status = ::RegSetKeyValueW(HKEY_CURRENT_USER, key.c_str(), name, type, data, static_cast<DWORD>(size));
  if (status != ERROR_SUCCESS) fail_system("write", "the list of installed programs", static_cast<DWORD>(status));
}

// Of the kind in which Windows expands no %variable%.
void set_text(const std::wstring& key, const wchar_t* name, const std::wstring& text) {
  set_value(key, name, REG_SZ, text.c_str(), (text.size() + 1) * sizeof(wchar_t));
}

void set_number(const std::wstring& key, const wchar_t* name, DWORD number) {
  set_value(key, name, REG_DWORD, &number, sizeof number);
}

// Empty if there is none.
std::string recorded_shortcut(const std::wstring& key) {
  std::wstring text(32'768, L'\0');
  auto size = static_cast<DWORD>(text.size() * sizeof(wchar_t));
  const LSTATUS status =
      ::RegGetValueW(HKEY_CURRENT_USER, key.c_str(), kShortcutValue, RRF_RT_REG_SZ, nullptr, text.data(), &size);
  return status == ERROR_SUCCESS ? narrow(text.substr(0, text.find(L'\0'))) : "";
}

// Another program's shortcut may have the name.
std::string free_shortcut(const std::string& name) {
  const std::string stem = join(known_folder(FOLDERID_Programs), name);
  std::string path = stem + ".lnk";
  for (int number = 2; info(path); ++number) path = fmt::format("{} ({}).lnk", stem, number);
  return path;
}

struct Release {
  void operator()(IUnknown* object) const { object->Release(); }
};

void write_shortcut(const std::string& path, const MenuEntry& entry) {
  const auto check = [&](HRESULT result) {
    if (FAILED(result)) fail_system("create", path, static_cast<DWORD>(result));
  };
  const bool started = SUCCEEDED(::CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED));
  const std::shared_ptr<void> end(nullptr, [started](void*) { started ? ::CoUninitialize() : void(); });
  void* made = nullptr;
  check(::CoCreateInstance(CLSID_ShellLink, nullptr, CLSCTX_INPROC_SERVER, IID_IShellLinkW, &made));
  const std::unique_ptr<IShellLinkW, Release> link(static_cast<IShellLinkW*>(made));
  check(link->SetPath(shown(entry.program).c_str()));
  // A program's current folder cannot be removed, so it lies outside the install.
  check(link->SetWorkingDirectory(shown(known_folder(FOLDERID_Profile)).c_str()));
  check(link->QueryInterface(IID_IPersistFile, &made));
  const std::unique_ptr<IPersistFile, Release> file(static_cast<IPersistFile*>(made));
  check(file->Save(shown(path).c_str(), TRUE));
}

}  // namespace

void add_menu_entry(const MenuEntry& entry) {
  remove_menu_entry(entry.id);
  const std::wstring key = key_of(entry.id);
  const std::string shortcut = free_shortcut(entry.file_name);
  const std::wstring program = L'"' + shown(entry.program) + L'"';
  set_text(key, kShortcutValue, widen(shortcut));
  set_text(key, L"DisplayName", widen(entry.name));
  set_text(key, L"DisplayIcon", program + L",0");
  set_text(key, L"Publisher", widen(entry.publisher));
  set_text(key, L"InstallLocation", shown(entry.folder));
  set_text(key, L"UninstallString", program + L" --uninstall");
  set_text(key, L"QuietUninstallString", program + L" --uninstall --yes");
  set_number(key, L"EstimatedSize", static_cast<DWORD>(entry.size / 1024));
  set_number(key, L"NoModify", 1);
  set_number(key, L"NoRepair", 1);
  write_shortcut(shortcut, entry);
}

void remove_menu_entry(const std::string& id) {
  const std::wstring key = key_of(id);
  if (const std::string shortcut = recorded_shortcut(key); !shortcut.empty()) remove(shortcut);
  ::RegDeleteKeyW(HKEY_CURRENT_USER, key.c_str());
}

}  // namespace sprout::os
