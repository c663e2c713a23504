// Preloaded, it makes `flock` behave as on a network file system: only a lock on a regular file that is open for
// writing is seen by others. With MOCK_NO_LOCKS there are none at all, as on Lustre without its option `flock`.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int descriptor, int operation) {
    if (getenv("MOCK_NO_LOCKS") != NULL) {
        errno = ENOSYS;
        return -1;
    }
    struct stat status;
    fstat(descriptor, &status);
    const int is_shared = S_ISREG(status.st_mode) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return is_shared ? (int)syscall(SYS_flock, descriptor, operation) : 0;
}
