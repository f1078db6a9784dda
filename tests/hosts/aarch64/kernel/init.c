/* The first process: runs the words after the kernel's own options, and switches the machine off. */
#include <stdio.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    int status = -1;
    if (count > 1 && mount("proc", "/proc", "proc", 0, NULL) == 0) {
        if (fork() == 0) _exit(execv(words[1], words + 1));
        wait(&status);
    }
    printf("status %d\n", status);
    fflush(stdout);
    return reboot(RB_POWER_OFF);
}
