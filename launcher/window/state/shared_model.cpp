#include "launcher/window/state/shared_model.hpp"
#include <utility>

namespace sprout::launcher::window {

Model SharedModel::copy() const {
  const std::lock_guard lock(mutex_);
  return model_;
}

void SharedModel::change(const std::function<void(Model&)>& edit) {
  {
    const std::lock_guard lock(mutex_);
    edit(model_);
  }
  changed_();
}

SharedModel::Answers SharedModel::ask(Question question, const std::stop_token& stop) {
  const auto asked = std::make_shared<const Question>(std::move(question));
  change([&](Model& model) { model.question = asked; });
  std::unique_lock lock(mutex_);
  if (!answered_.wait(lock, stop, [&] { return model_.question != asked; })) model_.question.reset();
  Answers answers = std::exchange(answers_, {});
  lock.unlock();
  changed_();
  if (answers.empty()) fail(Fault::cancelled, "the question was not answered");
  return answers;
}

void SharedModel::answer(Answers answers) {
  change([&](Model& model) {
    if (std::exchange(model.question, {})) answers_ = std::move(answers);
  });
  answered_.notify_all();
}

}  // namespace sprout::launcher::window
