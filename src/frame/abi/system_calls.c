/* Linux's system calls. x86-64 and i386 number them differently, so a number gives a name, and the
 * name gives the parameters. */
#include "frame/abi/prototype_table.h"

/* Row N has the names of the calls from 10 * N on. A dash stands for a number that is not used. */
enum { NAMES_IN_ROW = 10 };
typedef char SystemCallNames[177];

static const SystemCallNames names_in_64_bits[] = {
    [0] = "read write open close stat fstat lstat poll lseek mmap",
    [1] = "mprotect munmap brk rt_sigaction rt_sigprocmask rt_sigreturn ioctl pread64 pwrite64 "
          "readv",
    [2] = "writev access pipe select sched_yield mremap msync mincore madvise shmget",
    [3] = "shmat shmctl dup dup2 pause nanosleep getitimer alarm setitimer getpid",
    [4] = "sendfile socket connect accept sendto recvfrom sendmsg recvmsg shutdown bind",
    [5] = "listen getsockname getpeername socketpair setsockopt getsockopt clone fork vfork "
          "execve",
    [6] = "exit wait4 kill uname semget semop semctl shmdt msgget msgsnd",
    [7] = "msgrcv msgctl fcntl flock fsync fdatasync truncate ftruncate getdents getcwd",
    [8] = "chdir fchdir rename mkdir rmdir creat link unlink symlink readlink",
    [9] = "chmod fchmod chown fchown lchown umask gettimeofday getrlimit getrusage sysinfo",
    [10] = "times ptrace getuid syslog getgid setuid setgid geteuid getegid setpgid",
    [11] = "getppid getpgrp setsid setreuid setregid getgroups setgroups setresuid getresuid "
           "setresgid",
    [12] = "getresgid getpgid setfsuid setfsgid getsid capget capset rt_sigpending "
           "rt_sigtimedwait rt_sigqueueinfo",
    [13] = "rt_sigsuspend sigaltstack utime mknod uselib personality ustat statfs fstatfs sysfs",
    [14] = "getpriority setpriority sched_setparam sched_getparam sched_setscheduler "
           "sched_getscheduler sched_get_priority_max sched_get_priority_min "
           "sched_rr_get_interval mlock",
    [15] = "munlock mlockall munlockall vhangup modify_ldt pivot_root _sysctl prctl arch_prctl "
           "adjtimex",
    [16] = "setrlimit chroot sync acct settimeofday mount umount2 swapon swapoff reboot",
    [17] = "sethostname setdomainname iopl ioperm create_module init_module delete_module "
           "get_kernel_syms query_module quotactl",
    [18] = "nfsservctl getpmsg putpmsg afs_syscall tuxcall security gettid readahead setxattr "
           "lsetxattr",
    [19] = "fsetxattr getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr removexattr "
           "lremovexattr fremovexattr",
    [20] = "tkill time futex sched_setaffinity sched_getaffinity set_thread_area io_setup "
           "io_destroy io_getevents io_submit",
    [21] = "io_cancel get_thread_area lookup_dcookie epoll_create epoll_ctl_old epoll_wait_old "
           "remap_file_pages getdents64 set_tid_address restart_syscall",
    [22] = "semtimedop fadvise64 timer_create timer_settime timer_gettime timer_getoverrun "
           "timer_delete clock_settime clock_gettime clock_getres",
    [23] = "clock_nanosleep exit_group epoll_wait epoll_ctl tgkill utimes vserver mbind "
           "set_mempolicy get_mempolicy",
    [24] = "mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr kexec_load "
           "waitid add_key request_key",
    [25] = "keyctl ioprio_set ioprio_get inotify_init inotify_add_watch inotify_rm_watch "
           "migrate_pages openat mkdirat mknodat",
    [26] = "fchownat futimesat newfstatat unlinkat renameat linkat symlinkat readlinkat fchmodat "
           "faccessat",
    [27] = "pselect6 ppoll unshare set_robust_list get_robust_list splice tee sync_file_range "
           "vmsplice move_pages",
    [28] = "utimensat epoll_pwait signalfd timerfd_create eventfd fallocate timerfd_settime "
           "timerfd_gettime accept4 signalfd4",
    [29] = "eventfd2 epoll_create1 dup3 pipe2 inotify_init1 preadv pwritev rt_tgsigqueueinfo "
           "perf_event_open recvmmsg",
    [30] = "fanotify_init fanotify_mark prlimit64 name_to_handle_at open_by_handle_at "
           "clock_adjtime syncfs sendmmsg setns getcpu",
    [31] = "process_vm_readv process_vm_writev kcmp finit_module sched_setattr sched_getattr "
           "renameat2 seccomp getrandom memfd_create",
    [32] = "kexec_file_load bpf execveat userfaultfd membarrier mlock2 copy_file_range preadv2 "
           "pwritev2 pkey_mprotect",
    [33] = "pkey_alloc pkey_free statx io_pgetevents rseq",
    [42] = "- - - - pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree "
           "move_mount",
    [43] = "fsopen fsconfig fsmount fspick pidfd_open clone3 close_range openat2 pidfd_getfd "
           "faccessat2",
    [44] = "process_madvise epoll_pwait2 mount_setattr quotactl_fd landlock_create_ruleset "
           "landlock_add_rule landlock_restrict_self memfd_secret process_mrelease futex_waitv",
    [45] = "set_mempolicy_home_node",
};

static const SystemCallNames names_in_32_bits[] = {
    [0] = "restart_syscall exit fork read write open close waitpid creat link",
    [1] = "unlink execve chdir time mknod chmod lchown break oldstat lseek",
    [2] = "getpid mount umount setuid getuid stime ptrace alarm oldfstat pause",
    [3] = "utime stty gtty access nice ftime sync kill rename mkdir",
    [4] = "rmdir dup pipe times prof brk setgid getgid signal geteuid",
    [5] = "getegid acct umount2 lock ioctl fcntl mpx setpgid ulimit oldolduname",
    [6] = "umask chroot ustat dup2 getppid getpgrp setsid sigaction sgetmask ssetmask",
    [7] = "setreuid setregid sigsuspend sigpending sethostname setrlimit getrlimit getrusage "
          "gettimeofday settimeofday",
    [8] = "getgroups setgroups select symlink oldlstat readlink uselib swapon reboot readdir",
    [9] = "mmap munmap truncate ftruncate fchmod fchown getpriority setpriority profil statfs",
    [10] = "fstatfs ioperm socketcall syslog setitimer getitimer stat lstat fstat olduname",
    [11] = "iopl vhangup idle vm86old wait4 swapoff sysinfo ipc fsync sigreturn",
    [12] = "clone setdomainname uname modify_ldt adjtimex mprotect sigprocmask create_module "
           "init_module delete_module",
    [13] = "get_kernel_syms quotactl getpgid fchdir bdflush sysfs personality afs_syscall "
           "setfsuid setfsgid",
    [14] = "_llseek getdents _newselect flock msync readv writev getsid fdatasync _sysctl",
    [15] = "mlock munlock mlockall munlockall sched_setparam sched_getparam sched_setscheduler "
           "sched_getscheduler sched_yield sched_get_priority_max",
    [16] = "sched_get_priority_min sched_rr_get_interval nanosleep mremap setresuid getresuid "
           "vm86 query_module poll nfsservctl",
    [17] = "setresgid getresgid prctl rt_sigreturn rt_sigaction rt_sigprocmask rt_sigpending "
           "rt_sigtimedwait rt_sigqueueinfo rt_sigsuspend",
    [18] = "pread64 pwrite64 chown getcwd capget capset sigaltstack sendfile getpmsg putpmsg",
    [19] = "vfork ugetrlimit mmap2 truncate64 ftruncate64 stat64 lstat64 fstat64 lchown32 "
           "getuid32",
    [20] = "getgid32 geteuid32 getegid32 setreuid32 setregid32 getgroups32 setgroups32 fchown32 "
           "setresuid32 getresuid32",
    [21] = "setresgid32 getresgid32 chown32 setuid32 setgid32 setfsuid32 setfsgid32 pivot_root "
           "mincore madvise",
    [22] = "getdents64 fcntl64 - - gettid readahead setxattr lsetxattr fsetxattr getxattr",
    [23] = "lgetxattr fgetxattr listxattr llistxattr flistxattr removexattr lremovexattr "
           "fremovexattr tkill sendfile64",
    [24] = "futex sched_setaffinity sched_getaffinity set_thread_area get_thread_area io_setup "
           "io_destroy io_getevents io_submit io_cancel",
    [25] = "fadvise64 - exit_group lookup_dcookie epoll_create epoll_ctl epoll_wait "
           "remap_file_pages set_tid_address timer_create",
    [26] = "timer_settime timer_gettime timer_getoverrun timer_delete clock_settime "
           "clock_gettime clock_getres clock_nanosleep statfs64 fstatfs64",
    [27] = "tgkill utimes fadvise64_64 vserver mbind get_mempolicy set_mempolicy mq_open "
           "mq_unlink mq_timedsend",
    [28] = "mq_timedreceive mq_notify mq_getsetattr kexec_load waitid - add_key request_key "
           "keyctl ioprio_set",
    [29] = "ioprio_get inotify_init inotify_add_watch inotify_rm_watch migrate_pages openat "
           "mkdirat mknodat fchownat futimesat",
    [30] = "fstatat64 unlinkat renameat linkat symlinkat readlinkat fchmodat faccessat pselect6 "
           "ppoll",
    [31] = "unshare set_robust_list get_robust_list splice sync_file_range tee vmsplice "
           "move_pages getcpu epoll_pwait",
    [32] = "utimensat signalfd timerfd_create eventfd fallocate timerfd_settime timerfd_gettime "
           "signalfd4 eventfd2 epoll_create1",
    [33] = "dup3 pipe2 inotify_init1 preadv pwritev rt_tgsigqueueinfo perf_event_open recvmmsg "
           "fanotify_init fanotify_mark",
    [34] = "prlimit64 name_to_handle_at open_by_handle_at clock_adjtime syncfs sendmmsg setns "
           "process_vm_readv process_vm_writev kcmp",
    [35] = "finit_module sched_setattr sched_getattr renameat2 seccomp getrandom memfd_create "
           "bpf execveat socket",
    [36] = "socketpair bind connect listen accept4 getsockopt setsockopt getsockname getpeername "
           "sendto",
    [37] = "sendmsg recvfrom recvmsg shutdown userfaultfd membarrier mlock2 copy_file_range "
           "preadv2 pwritev2",
    [38] = "pkey_mprotect pkey_alloc pkey_free statx arch_prctl io_pgetevents rseq",
    [39] = "- - - semget semctl shmget shmctl shmat shmdt msgget",
    [40] = "msgsnd msgrcv msgctl clock_gettime64 clock_settime64 clock_adjtime64 "
           "clock_getres_time64 clock_nanosleep_time64 timer_gettime64 timer_settime64",
    [41] = "timerfd_gettime64 timerfd_settime64 utimensat_time64 pselect6_time64 ppoll_time64 - "
           "io_pgetevents_time64 recvmmsg_time64 mq_timedsend_time64 mq_timedreceive_time64",
    [42] = "semtimedop_time64 rt_sigtimedwait_time64 futex_time64 sched_rr_get_interval_time64 "
           "pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree "
           "move_mount",
    [43] = "fsopen fsconfig fsmount fspick pidfd_open clone3 close_range openat2 pidfd_getfd "
           "faccessat2",
    [44] = "process_madvise epoll_pwait2 mount_setattr quotactl_fd landlock_create_ruleset "
           "landlock_add_rule landlock_restrict_self memfd_secret process_mrelease futex_waitv",
    [45] = "set_mempolicy_home_node",
};

static const PrototypeRow common_calls[] = {
    "accept(int fd, destination? address, destination? size) int",
    "accept4(int fd, destination? address, destination? size, flags flags) int",
    "access(string path, int mode) int",
    "alarm(unsigned seconds) unsigned",
    "arch_prctl(flags request, pointer address) int",
    "bind(int fd, source address, size size) int",
    "brk(pointer end) pointer",
    "chdir(string path) int",
    "chmod(string path, flags mode) int",
    "clock_gettime(int clock, destination time) int",
    "clock_nanosleep(int clock, flags flags, source time, destination? rest) int",
    "clone(flags flags, pointer stack) int",
    "close(int fd) int",
    "connect(int fd, source address, size size) int",
    "creat(string path, flags mode) int",
    "dup(int fd) int",
    "dup2(int fd, int new_fd) int",
    "execve(string path, pointer arguments, pointer environment) int",
    "exit(int status) void",
    "exit_group(int status) void",
    "fchmod(int fd, flags mode) int",
    "fcntl(int fd, int command, [long argument]) int",
    "fork() int",
    "fstat(int fd, destination status) int",
    "fsync(int fd) int",
    "ftruncate(int fd, long size) int",
    "futex(pointer word, int operation, unsigned value, [pointer timeout]) long",
    "getcwd(destination buffer, size size) long",
    "getdents(int fd, destination entries, size size) long",
    "getdents64(int fd, destination entries, size size) long",
    "getegid() unsigned",
    "geteuid() unsigned",
    "getgid() unsigned",
    "getpid() int",
    "getppid() int",
    "getrandom(destination buffer, size count, flags flags) long",
    "gettid() int",
    "gettimeofday(destination? time, pointer zone) int",
    "getuid() unsigned",
    "ioctl(int fd, flags request, [pointer argument]) int",
    "kill(int pid, int signal) int",
    "link(string path, string new_path) int",
    "listen(int fd, int backlog) int",
    "lseek(int fd, long offset, int whence) long",
    "lstat(string path, destination status) int",
    "mkdir(string path, flags mode) int",
    "mmap(pointer address, size size, flags protection, flags flags, int fd, long offset) pointer",
    "mmap2(pointer address, size size, flags protection, flags flags, int fd, long page) pointer",
    "mprotect(pointer address, size size, flags protection) int",
    "munmap(pointer address, size size) int",
    "nanosleep(source duration, destination? rest) int",
    "open(string path, flags flags, [flags mode]) int",
    "openat(int folder, string path, flags flags, [flags mode]) int",
    "pause() int",
    "pipe(destination fds) int",
    "pipe2(destination fds, flags flags) int",
    "poll(pointer fds, size count, int milliseconds) int",
    "pread64(int fd, destination buffer, size count, long offset) long",
    "pwrite64(int fd, source data, size count, long offset) long",
    "read(int fd, destination buffer, size count) long",
    "readlink(string path, destination buffer, size size) long",
    "readv(int fd, pointer buffers, int count) long",
    "recvfrom(int fd, destination data, size count, flags flags, pointer from, pointer size) long",
    "rename(string path, string new_path) int",
    "rmdir(string path) int",
    "rt_sigaction(int signal, pointer action, pointer old_action, size set_size) int",
    "rt_sigprocmask(int how, pointer set, pointer old_set, size set_size) int",
    "rt_sigreturn() void",
    "sched_yield() int",
    "select(int count, pointer readable, pointer writable, pointer failed, pointer timeout) int",
    "sendfile(int to_fd, int from_fd, pointer offset, size count) long",
    "sendto(int fd, source data, size count, flags flags, pointer address, unsigned size) long",
    "setsid() int",
    "setsockopt(int fd, int level, int option, source value, size size) int",
    "shutdown(int fd, int how) int",
    "signal(int signal, pointer handler) pointer",
    "socket(int family, int type, int protocol) int",
    "socketcall(int call, source arguments) int",
    "stat(string path, destination status) int",
    "symlink(string target, string path) int",
    "sync() int",
    "time(destination? result) long",
    "truncate(string path, long size) int",
    "umask(flags mask) flags",
    "uname(destination names) int",
    "unlink(string path) int",
    "vfork() int",
    "wait4(int pid, destination? status, flags options, pointer usage) int",
    "waitpid(int pid, destination? status, flags options) int",
    "write(int fd, source data, size count) long",
    "writev(int fd, pointer buffers, int count) long",
};

/* On i386, these names belong to old calls that take their arguments from memory. */
static const PrototypeRow old_32_bit_calls[] = {
    "mmap(source arguments) pointer",
    "select(source arguments) int",
};

const PrototypeRow *system_call_rows(size_t *count) {
    *count = COUNT_OF(common_calls);
    return common_calls;
}

/* Empty if there is no such call. */
static Text system_call_name(unsigned bits, uint64_t number) {
    const SystemCallNames *rows = bits == 64 ? names_in_64_bits : names_in_32_bits;
    size_t row_count = bits == 64 ? COUNT_OF(names_in_64_bits) : COUNT_OF(names_in_32_bits);
    if (number / NAMES_IN_ROW >= row_count)
        return TEXT("");
    Text rest = text_of(rows[number / NAMES_IN_ROW]);
    Text name = take_table_word(&rest);
    for (uint64_t i = 0; i < number % NAMES_IN_ROW; i++)
        name = take_table_word(&rest);
    return text_equal(name, TEXT("-")) ? TEXT("") : name;
}

bool find_system_call(unsigned bits, uint64_t number, Prototype *prototype) {
    Text name = system_call_name(bits, number);
    if (name.length == 0)
        return false;
    const char *row = NULL;
    if (bits == 32)
        row = find_prototype_row(old_32_bit_calls, COUNT_OF(old_32_bit_calls), name);
    if (!row)
        row = find_prototype_row(common_calls, COUNT_OF(common_calls), name);
    if (row)
        *prototype = parse_prototype(row);
    else
        *prototype = (Prototype){.name = name, .has_only_name = true, .result = TYPE_LONG};
    return true;
}
