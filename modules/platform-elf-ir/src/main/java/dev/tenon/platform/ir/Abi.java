package dev.tenon.platform.ir;

import dev.tenon.host.llvm.LlvmModule;
import java.util.regex.Pattern;

/** What two modules must share for their code to go into one object. Vendors and versions in the triple may differ. */
record Abi(String machine, boolean isElf, boolean isMachO, boolean isMicrosoft) {
    private static final Pattern MICROSOFT = Pattern.compile(".*-(windows|win32)[\\d.]*(-(msvc|itanium).*)?");

    static Abi of(LlvmModule module) {
        String triple = module.triple();
        return new Abi(
                machineOf(triple),
                module.isElf(),
                module.isMachO(),
                MICROSOFT.matcher(triple).matches());
    }

    static String machineOf(String triple) {
        String spelled = triple.split("-", 2)[0];
        return switch (spelled) {
            case "amd64", "x86_64h" -> "x86_64";
            case "arm64" -> "aarch64";
            default -> spelled;
        };
    }
}
