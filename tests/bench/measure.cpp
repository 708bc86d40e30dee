#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

// measure COMMAND...: prints the command's wall seconds, and the CPU seconds and summed peak KB of it and of what it
// leaves behind, such as sproutd. The command's own output goes to stderr.
int main(int /*count*/, char** words) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto start = std::chrono::steady_clock::now();
  const pid_t command = fork();
  if (command == 0) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(words[1], words + 1);
    std::perror(words[1]);
    return 1;
  }
  const auto seconds = [](timeval time) { return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec) / 1e6; };
  std::chrono::duration<double> wall{};
  double cpu = 0;
  long memory = 0;
  bool failed = false;
  int status = 0;
  rusage usage{};
  for (pid_t ended = 0; (ended = wait4(-1, &status, 0, &usage)) > 0;) {
    cpu += seconds(usage.ru_utime) + seconds(usage.ru_stime);
    memory += usage.ru_maxrss;
    if (ended != command) continue;
    wall = std::chrono::steady_clock::now() - start;
    failed = status != 0;
  }
  std::printf("%f %f %ld\n", wall.count(), cpu, memory);
  return failed ? 1 : 0;
}
