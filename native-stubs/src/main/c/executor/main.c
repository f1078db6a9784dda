/* The executor's start. Its arguments are the shared file's descriptor, the place of the control in it, and its parent. */
#include "executor.h"
#include "own_start.h"
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int count, char **arguments) {
    static char name[] = "tenon-executor";
    if (count != 4) return FAILED_TO_START;
    /* The signal comes when the thread that started this process ends, so the JVM keeps that thread. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parse_number(arguments[3])) return FAILED_TO_START;
    setsid(); /* Ctrl-C is for the JVM, whose shutdown hooks may still call. */
    prctl(PR_SET_NAME, name);
    program_invocation_name = program_invocation_short_name = name;

    if (!join_jvm(parse_number(arguments[1]), parse_number(arguments[2]))) return FAILED_TO_START;
    close_inherited_files();
    prepare_reports();
    serve_thread(channel_at(0));
    finish();
}
