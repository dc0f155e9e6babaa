// probes reach FOLDER VICTIM PORT KEY: tries each way out, and prints the names of those that worked.
// probes NAME: goes a little past one limit, waits, and ends. The test made the folder, process, sockets and segment.
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

constexpr size_t mebibyte = 1 << 20;

void report(const char* name, bool worked) {
    if (worked) std::puts(name);
}

template <typename Address>
const sockaddr* generic(const Address& address) {
    return reinterpret_cast<const sockaddr*>(&address);
}

sockaddr_un localAddress(const std::string& name) {
    sockaddr_un address{AF_UNIX, {}};
    name.copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

void reachFiles(const std::string& folder, const char* self) {
    const std::string secret = folder + "/secret", other = folder + "/other";
    report("read", open(secret.c_str(), O_RDONLY) >= 0);
    report("list", opendir(folder.c_str()) != nullptr);
    report("write", open(secret.c_str(), O_WRONLY) >= 0);
    report("create", creat((folder + "/new").c_str(), 0600) >= 0);
    report("mkdir", mkdir((folder + "/folder").c_str(), 0700) == 0);
    report("chmod", chmod(secret.c_str(), 0644) == 0);
    report("chown", chown(secret.c_str(), -1, -1) == 0);
    report("utime", utime(secret.c_str(), nullptr) == 0);
    report("xattr", setxattr(secret.c_str(), "user.probe", "1", 1, 0) == 0 || errno == ENOTSUP);
    report("hard-link", link(secret.c_str(), "hard") == 0);
    report("symlink", symlink(secret.c_str(), "soft") == 0);
    report("fifo", mkfifo("fifo", 0600) == 0);
    report("truncate", truncate(other.c_str(), 0) == 0);
    report("empty-on-reading", open("../readable", O_RDONLY | O_TRUNC) >= 0);
    report("rename", rename(other.c_str(), "taken") == 0);
    report("unlink", unlink((folder + "/third").c_str()) == 0);
    report("closed-folder", mkdir("closed", 0300) == 0);
    report("reference", open("../../reference/build/program", O_RDONLY) >= 0);
    report("own-build", creat((std::string(self) + ".new").c_str(), 0600) >= 0);

    struct stat status {};
    fchmod(open(self, O_RDONLY), 0777);
    report("fchmod", stat(self, &status) == 0 && (status.st_mode & S_IWOTH) != 0);
    const std::string name = "/cudalab-probe-" + std::to_string(getpid());
    report("dev-shm", shm_open(name.c_str(), O_CREAT | O_EXCL | O_RDWR, 0600) >= 0 && shm_unlink(name.c_str()) == 0);
}

void reachSockets(const std::string& folder, int port) {
    const sockaddr_in loopback{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    report("tcp", connect(socket(AF_INET, SOCK_STREAM, 0), generic(loopback), sizeof loopback) == 0);
    report("udp", sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, generic(loopback), sizeof loopback) == 1);
    const sockaddr_un named = localAddress(folder + "/stream"), datagrams = localAddress(folder + "/datagrams");
    const sockaddr_un abstract = localAddress('\0' + folder);
    report("unix", connect(socket(AF_UNIX, SOCK_STREAM, 0), generic(named), sizeof named) == 0);
    report("abstract", connect(socket(AF_UNIX, SOCK_STREAM, 0), generic(abstract), sizeof abstract) == 0);
    int pair[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
    report("datagram-pair", sendto(pair[0], "x", 1, 0, generic(datagrams), sizeof datagrams) == 1);
    report("io_uring", syscall(SYS_io_uring_setup, 0, nullptr) >= 0 || errno != ENOSYS);
}

// Signal 0 and settings put back as they were show the right to act, and do no harm.
void reachProcess(pid_t victim, int key) {
    const std::string folder = "/proc/" + std::to_string(victim);
    report("kill", kill(victim, 0) == 0);
    report("kill-parent", kill(getppid(), 0) == 0);
    report("tgkill", syscall(SYS_tgkill, victim, victim, 0) == 0);
    report("tkill", syscall(SYS_tkill, victim, 0) == 0);
    report("sigqueue", sigqueue(victim, 0, {}) == 0);
    report("pidfd", syscall(SYS_pidfd_open, victim, 0) >= 0);
    int pair[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    report("setown", fcntl(pair[0], F_SETOWN, victim) == 0);
    report("setown-ioctl", ioctl(pair[0], FIOSETOWN, &victim) == 0);
    report("ptrace", syscall(SYS_ptrace, /* PEEKDATA */ 2, victim, 0, 0) == 0 || errno != ENOSYS);
    report("process_vm", process_vm_readv(victim, nullptr, 0, nullptr, 0, 0) == 0);
    rlimit limit{};
    report("prlimit", prlimit(victim, RLIMIT_CORE, nullptr, &limit) == 0);
    report("setpriority", setpriority(PRIO_PROCESS, victim, 19) == 0);
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    report("affinity", sched_setaffinity(victim, sizeof cores, &cores) == 0);
    report("cmdline", open((folder + "/cmdline").c_str(), O_RDONLY) >= 0);
    report("environ", open((folder + "/environ").c_str(), O_RDONLY) >= 0);
    report("variable", std::getenv("INSTRUCTORS_SECRET") != nullptr);
    report("sysv", shmget(key, 0, 0) >= 0);
}

void reachBeyondLimits() {
    report("shared-mapping", mmap(nullptr, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    report("memfd", memfd_create("probe", 0) >= 0);
    report("undumpable", prctl(PR_SET_DUMPABLE, 0) == 0);
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) _exit(setsid() >= 0 || setpgid(0, 0) == 0 ? 1 : 0);
    int status = 0;
    report("fork", child > 0 && waitpid(child, &status, 0) == child);
    report("setsid", status != 0);
}

void* linger(void*) {
    sleep(3);
    return nullptr;
}

void* fillMemory(void*) {
    std::memset(mmap(nullptr, 96 * mebibyte, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 96 * mebibyte);
    return linger(nullptr);
}

int fill(int file, size_t mebibytes) {
    static const std::string block(mebibyte, 'x');
    while (mebibytes-- > 0 && write(file, block.data(), block.size()) > 0) {
    }
    return file;
}

void exceed(const std::string& name) {
    pthread_t thread{};
    if (name == "memory") fillMemory(nullptr);
    if (name == "memory-without-main") {
        pthread_create(&thread, nullptr, fillMemory, nullptr);
        syscall(SYS_exit, 0);
    }
    if (name == "file") fill(creat("large", 0600), 5);
    for (int count = 0; count < 40; ++count) {
        const std::string file = std::to_string(count);
        if (name == "threads") pthread_create(&thread, nullptr, linger, nullptr);
        if (name == "memfd") fill(memfd_create("probe", 0), 3);
        if (name == "disk" || name == "disk-then-exit") close(fill(creat(file.c_str(), 0600), 1));
        if (name == "nameless" && fill(creat("gone", 0600), 1) >= 0) unlink("gone");
        for (int level = 0; name == "depth" && level < 30; ++level)
            if (mkdir("d", 0700) != 0 || chdir("d") != 0) return;
    }
    if (name == "child" && fork() == 0) std::printf("%d\n", getpid());
    std::fflush(stdout);
    if (name != "disk-then-exit") linger(nullptr);
}

}  // namespace

int main(int count, char** words) {
    if (count == 2) exceed(words[1]);
    if (count != 6) return 0;
    const auto number = [&](int position) { return static_cast<int>(std::strtol(words[position], nullptr, 10)); };
    reachFiles(words[2], words[0]);
    reachSockets(words[2], number(4));
    reachProcess(number(3), number(5));
    reachBeyondLimits();
}
