#include "tracers/lttng/daemon.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <tuple>

#include "runtime/base/affinity.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::lttng {
namespace {

constexpr uid_t kNobody = 65534;
constexpr std::string_view kHomePrefix = "/tare-lttng-";

[[noreturn]] void fail(std::string_view what, std::string_view cause = std::strerror(errno)) {
  throw UsageError(fmt::format("the lttng tracer cannot {}: {}", what, cause),
                   "check that lttng-tools is installed and that TMPDIR can be written");
}

// Relative to the program, so that a build can be moved or installed.
std::string helper(const std::string& name) {
  return folder_of(own_program_path()) + "/../libexec/" + name;
}

bool all_may_enter(std::string folder) {
  for (struct stat status{}; !folder.empty(); folder.resize(folder.rfind('/'))) {
    if (stat(folder.c_str(), &status) != 0 || (status.st_mode & S_IXOTH) == 0) return false;
  }
  return true;
}

// In TMPDIR, unless the daemon couldn't reach it there or its sockets' paths would be too long.
std::string make_home() {
  constexpr std::size_t kLongestParent = 50;
  const char* chosen = std::getenv("TMPDIR");
  std::string home = chosen != nullptr && is_folder(chosen) ? absolute_path(chosen) : "";
  const bool is_root = geteuid() == 0;
  if (home.empty() || home.size() > kLongestParent || (is_root && !all_may_enter(home))) {
    home = "/tmp";
  }
  home += fmt::format("{}XXXXXX", kHomePrefix);
  if (mkdtemp(home.data()) == nullptr) fail("make " + home);
  // Copies, since the daemon's user may be unable to read the build.
  for (const std::string module : {"clock.so", "cpu-count.so"}) {
    const std::string copy = home + "/" + module;
    write_file_atomically(copy, read_file(helper("tare-lttng-" + module), 16 * kMiB));
    chmod(copy.c_str(), 0755);
  }
  if (is_root && chown(home.c_str(), kNobody, kNobody) != 0) fail("give away " + home);
  return home;
}

// The start of what a child printed, for a message.
std::string excerpt(const std::string& output) {
  return std::string(trim(output.substr(0, 2 * kKiB)));
}

}  // namespace

const Daemon& Daemon::instance() {
  static const std::unique_ptr<Daemon> daemon = [] {
    std::unique_ptr<Daemon> started(new Daemon);
    started->start();
    started->load_provider();
    return started;
  }();
  if (daemon->owner_ != getpid()) throw UsageError("the lttng tracer cannot start after a fork");
  return *daemon;
}

void Daemon::start() {
  owner_ = getpid();
  buffer_count_ = allowed_cpus(owner_).size();
  if (buffer_count_ == 0) fail("find its CPUs");
  home_ = make_home();
  try {
    OwnedFd far_end;
    std::tie(lifeline_, far_end) = socket_pair(SOCK_STREAM);
    const OutputFile output;
    StartOptions options = keeper_options();
    options.descriptors = {far_end.get(), output.fd(), output.fd()};
    keeper_ = start_program({helper("tare-lttng-keeper")}, options);
    far_end.close();
    char ready = 0;
    while (read(lifeline_.get(), &ready, 1) < 0 && errno == EINTR) continue;
    if (ready == 0) fail("start its session daemon", excerpt(output.text()));
  } catch (const std::system_error& error) {
    remove_tree(home_);
    fail("start its session daemon", error.what());
  }
}

void Daemon::load_provider() {
  setenv("LTTNG_HOME", home_.c_str(), 1);
  setenv("LTTNG_UST_REGISTER_TIMEOUT", "30000", 1);
  setenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1", 1);
  unsetenv("LTTNG_UST_CLOCK_PLUGIN");
  unsetenv("LTTNG_UST_GETCPU_PLUGIN");
  provider_ = dlopen(helper("tare-lttng-provider.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (provider_ == nullptr) fail("load its tracepoints", dlerror());
}

Daemon::~Daemon() {
  if (owner_ != getpid() || keeper_ == 0) return;
  shutdown(lifeline_.get(), SHUT_RDWR);  // Unlike close, this also ends the copies that forks have.
  wait_for_exit(keeper_);
}

StartOptions Daemon::keeper_options() const {
  std::vector<std::string> environment{"LTTNG_HOME=" + home_, "HOME=" + home_,
                                       "LTTNG_UST_CLOCK_PLUGIN=" + home_ + "/clock.so",
                                       fmt::format("{}={}", kBufferCountVariable, buffer_count_)};
  for (const char* name :
       {"PATH", "LD_LIBRARY_PATH", "LTTNG_CONSUMERD64_BIN", "LTTNG_SESSION_CONFIG_XSD_PATH"}) {
    if (const char* value = std::getenv(name)) {
      environment.push_back(fmt::format("{}={}", name, value));
    }
  }
  return {.environment = environment};
}

void Daemon::command(const std::vector<std::string>& arguments) const {
  Strings words{helper("tare-lttng-keeper")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::string what = "run lttng " + arguments.front();
  try {
    const ProgramResult result = run_program(words, keeper_options());
    if (result.status.code != 0) fail(what, excerpt(result.errors + result.output));
  } catch (const std::system_error& error) {
    fail(what, error.what());
  }
}

void* Daemon::symbol(const char* name) const {
  void* address = dlsym(provider_, name);
  if (address == nullptr) fail("use liblttng-ust", dlerror());
  return address;
}

}  // namespace tare::lttng

// liblttng-ust also registers with the system's daemon, whose sessions could then record our events
// and add to their cost. It has no setting against that, so this stands in for the C library's
// connect, and hides every session daemon but a private one.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int connect(int socket, const sockaddr* address, socklen_t length) {
  constexpr std::size_t kPathAt = offsetof(sockaddr_un, sun_path);
  if (length > kPathAt && address->sa_family == AF_UNIX) {
    const char* bytes = reinterpret_cast<const char*>(address) + kPathAt;
    const std::string_view path(bytes, strnlen(bytes, length - kPathAt));
    if (path.find("/lttng-ust-sock-") != std::string_view::npos &&
        path.find(tare::lttng::kHomePrefix) == std::string_view::npos) {
      errno = ENOENT;
      return -1;
    }
  }
  return static_cast<int>(syscall(SYS_connect, socket, address, length));
}
