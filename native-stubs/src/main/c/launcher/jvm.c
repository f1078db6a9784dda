/* Starts the image's JVM. */
#include "launcher.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPTIONS = 40 };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

/* A JVM refuses to start with two collectors, and a file of options may name one. */
static int may_choose_collector(const char *options) {
    const char *use = strstr(options, "-XX:+Use");
    return (use && strstr(use, "GC")) || strstr(options, "-XX:VMOptionsFile=") || strstr(options, "-XX:Flags=") || strchr(options, '@');
}

void become_jvm(int is_server, char **options, char **arguments) {
    size_t count = 0;
    while (arguments[count]) count++;
    char **vector = calloc(count + MOST_OPTIONS, sizeof *vector), **next = vector;
    if (!vector) fail("allocate", "memory");
    *next++ = format("%s/bin/java", image);
    *next++ = "--enable-native-access=dev.tenon.host,dev.tenon.stubs";
    /* An interrupt ends it at once, a compiler gets the user's limits, and standard output is for results alone. */
    *next++ = "-Xrs", *next++ = "-XX:-MaxFDLimit", *next++ = "-XX:-UsePerfData", *next++ = "-XX:+DisplayVMOutputToStderr";
    *next++ = "-Xlog:disable", *next++ = "-Xlog:all=warning,cds*=off,aot*=off,pagesize=off:stderr";
    char *users = format("%s%s%s", variable("JAVA_TOOL_OPTIONS"), variable("JDK_JAVA_OPTIONS"), variable("_JAVA_OPTIONS"));
    if (!may_choose_collector(users)) *next++ = "-XX:+UseSerialGC";
    /* Little of what a link allocates dies before its end, so collecting only copies it, and fresh pages are the cost. */
    if (!*users) *next++ = "-XX:+UseTransparentHugePages";
    if (!*users && !is_server) *next++ = "-XX:InitialRAMPercentage=6", *next++ = "-XX:NewRatio=1";
    /* So a server goes round the same hundredth of the machine's memory. What outlives a link there, it will keep. */
    if (!*users && is_server) *next++ = "-XX:InitialRAMPercentage=3", *next++ = "-XX:NewRatio=2", *next++ = "-XX:MaxTenuringThreshold=1";
    /* Links wait for memory, and gain nothing from deep inlining, which doubles the time for which the JIT takes a core. */
    if (is_server) *next++ = "-XX:FreqInlineSize=80", *next++ = "-XX:InlineSmallCode=800";
    /*
     * One link is over before the optimizing compiler pays, and is spent in loops that are entered once. It waits for the
     * quick compiler, which therefore begins early, hurries, and drops what the link has left behind.
     */
    if (!is_server) {
        *next++ = "-XX:TieredStopAtLevel=1", *next++ = "-XX:Tier3BackEdgeThreshold=4000";
        *next++ = "-XX:Tier3InvocationThreshold=30", *next++ = "-XX:Tier3MinInvocationThreshold=15";
        *next++ = "-XX:Tier3CompileThreshold=300", *next++ = "-XX:Tier0InvokeNotifyFreqLog=4";
        *next++ = "-XX:C1MaxInlineSize=24", *next++ = "-XX:-RangeCheckElimination", *next++ = "-XX:-UseLoopInvariantCodeMotion";
        *next++ = "-XX:TieredCompileTaskTimeout=3";
        *next++ = "-Djdk.reflect.useNativeAccessorOnly=true"; /* A provider is made once, and a method handle for that is wasted. */
    }
    /*
     * The trained cache fits only the options it was made with; the default archive has a variant for large heaps. Its
     * profiles would start compilations that few runs need, and moving it to a random address takes 8 ms.
     */
    if (!*users && !is_server) {
        *next++ = format("-XX:AOTCache=%s/lib/tenon.aot", image);
        *next++ = "-XX:+UnlockDiagnosticVMOptions", *next++ = "-XX:-AOTReplayTraining", *next++ = "-XX:ArchiveRelocationMode=0";
    }
    while (*options) *next++ = *options++;
    *next++ = "--module", *next++ = "dev.tenon.cli/dev.tenon.cli.Main";
    memcpy(next, arguments, count * sizeof *vector);

    /* The user's locale may not be installed, and the JVM could then open only paths in ASCII. A compiler gets it back. */
    setenv("TENON_SAVED_LC_ALL", getenv("LC_ALL") ? format("=%s", getenv("LC_ALL")) : "", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    execv(vector[0], vector);
    fail("start", vector[0]);
}
