package dev.tenon.cli;

import java.lang.module.ModuleDescriptor;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;

/** Answers every command line that links nothing: help, the version, and mistakes. */
final class Usage {
    private static final String LINK_LINE = """

            The link line is what cc takes, and its order matters:
              FILE                    object, archive, shared library, ld script or IR
              FILE.c .cpp .s ...      source, compiled with $CC or $CXX
              -O2 -I -D -std= -f ...  options for the compiler
              @FILE                   more of the line, from a file
              -lNAME -l:FILE -LDIR    libraries, and where to find them
              -Wl,A,B  -Xlinker A     linker options; most may also stand alone:
                --whole-archive --start-group --start-lib --as-needed -Bstatic
                --push-state -u --defsym --wrap --gc-sections -rpath -z muldefs
                --no-dependent-libraries --lto-together
                -force_load FILE -all_load -ObjC -dead_strip -framework NAME -FDIR
            """;

    private static final String IR_OPTIONS = """

            For LLVM IR, as bitcode or text:
              -O0..-O3  --lto-O0..3   the optimization level; 2 by default
              -march=  --lto-cpu=     the processor, by LLVM's name or 'native'
              --llvm=FILE             the libLLVM to use, not the newest installed
              -fpass-plugin=FILE      an LLVM pass plugin; several run in order
              -mllvm OPTION           one of LLVM's own options, such as -polly
              --no-cache              do not use $TENON_CACHE or ~/.cache/tenon
            """;

    private static final String PLUGIN_OPTIONS = """

            Plugins:
              --plugin ID[=VALUE]     a built-in plugin, such as gdb or perf
              --plugin FILE[=VALUE]   a jar, object, archive or shared library
              -v  -vv                 log each step, or each unit too, to standard error
            """;

    private static final String STATUS = "\nTenon's own failures end with status 125.";

    private Usage() {}

    /** Prints the answer, and returns the exit status. */
    static int answer(List<String> arguments) {
        CommandLine command = new CommandLine(tenon()).setExpandAtFiles(false);
        try {
            if (CommandLine.printHelpIfRequested(command.parseArgs(arguments.toArray(new String[0])))) {
                return 0;
            }
        } catch (ParameterException e) {
            throw new CommandException(e.getMessage() + "; see 'tenon --help'");
        }
        command.usage(System.err);
        return Main.FAILURE;
    }

    private static CommandSpec tenon() {
        CommandSpec tenon = CommandSpec.create().name("tenon").version("tenon " + version());
        tenon.mixinStandardHelpOptions(true)
                .usageMessage()
                .description("Links objects, archives, shared libraries and LLVM IR into a running JVM.");
        CommandSpec run = subcommand(
                        "tenon run [--lazy] [--watch] [--stats] LINK-LINE [-- ARGUMENT...]",
                        "Link a program in process and run it. Standard output and the exit status are the program's.",
                        LINK_LINE + IR_OPTIONS)
                .addOption(OptionSpec.builder("--lazy")
                        .description("Link each object or module when it is first called.")
                        .build())
                .addOption(OptionSpec.builder("--watch")
                        .description("Replace a source or an object in the running program when it changes.")
                        .build())
                .addOption(OptionSpec.builder("--stats")
                        .description("Print the time of each step to standard error, before main is called.")
                        .build());
        CommandSpec link = subcommand(
                        "tenon link [--map] [--why] LINK-LINE",
                        "Check that a line links, and run none of its code.",
                        LINK_LINE + IR_OPTIONS)
                .addOption(OptionSpec.builder("-M", "--map")
                        .description("Print where each section goes; -Map=FILE writes it to a file.")
                        .build())
                .addOption(OptionSpec.builder("--why")
                        .description("Print why each archive member is linked.")
                        .build());
        CommandSpec inspect = subcommand(
                        "tenon inspect [--json] FILE...",
                        "Print each input's format, machine, dependent libraries, linker options, initializers and symbols.",
                        "")
                .addOption(OptionSpec.builder("--json")
                        .description("Print a JSON array.")
                        .build());
        CommandSpec compile = subcommand(
                "tenon compile FILE -o OBJECT",
                "Compile LLVM IR to an object, which needs no LLVM to link.",
                IR_OPTIONS);
        CommandSpec plugins = subcommand(
                "tenon plugins [--plugin PLUGIN]...", "List the plugins, with their order and where each is from.", "");
        CommandSpec server = subcommand(
                "tenon server start [--idle=SECONDS] | stop | status",
                "Keep a warm linker for 'tenon run'. It ends by itself after an idle hour.",
                "");
        server.usageMessage().footer(STATUS.split("\n"));
        server.addPositional(PositionalParamSpec.builder()
                .paramLabel("ACTION")
                .arity("0..*")
                .hidden(true)
                .type(List.class)
                .build());
        return tenon.addSubcommand("run", run)
                .addSubcommand("link", link)
                .addSubcommand("inspect", inspect)
                .addSubcommand("compile", compile)
                .addSubcommand("plugins", plugins)
                .addSubcommand("server", server);
    }

    private static CommandSpec subcommand(String synopsis, String description, String footer) {
        CommandSpec command = CommandSpec.create();
        command.usageMessage()
                .customSynopsis(synopsis)
                .description(description)
                .footer((footer + PLUGIN_OPTIONS + STATUS).split("\n"));
        return command.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help message and exit.")
                .build());
    }

    private static String version() {
        ModuleDescriptor module = Usage.class.getModule().getDescriptor();
        return module == null ? "(version unknown)" : module.rawVersion().orElseThrow();
    }
}
