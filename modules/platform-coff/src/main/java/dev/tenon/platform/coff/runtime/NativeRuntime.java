package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.CRuntime;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.windows.WindowsDlls;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.platform.coff.read.Coff;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.Imports;
import dev.tenon.platform.coff.read.Toolchain;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/**
 * One library's C runtime on Windows, which is the one that a native link of its objects would have. The first object
 * that shows its toolchain decides, unless a name was needed before there was one.
 */
final class NativeRuntime implements CRuntime {
    // How the helpers name what comes before every library's, and what comes after the DLLs'. See support.h.
    private static final String OWN = "own.";
    private static final String STATIC = "static.";

    private static final List<String> UNIVERSAL_DLLS =
            List.of("vcruntime140.dll", WindowsDlls.UNIVERSAL, "vcruntime140_1.dll");
    private static final List<String> CXX_DLLS = List.of("msvcp140.dll");

    /** The names from POSIX that both toolchains let stand for the same with an underscore. */
    private static final Set<String> OLD_NAMES = Set.of(("access chdir chmod chsize close creat cwait dup dup2 ecvt eof"
                    + " execl execle execlp execv execve execvp fcloseall fcvt fdopen filelength fileno flushall gcvt"
                    + " getch getche getcwd getpid getw isatty itoa j0 j1 jn kbhit lfind lsearch lseek ltoa memccpy"
                    + " memicmp mkdir mktemp open putch putenv putw read rmdir setmode sopen spawnl spawnlp spawnv"
                    + " spawnve spawnvp strdup stricmp strlwr strnicmp strnset strrev strset strupr swab tell tempnam"
                    + " tzset ultoa umask unlink wcsdup wcsicmp wcslwr wcsnicmp wcsrev wcsupr write y0 y1 yn")
            .split(" ", -1));

    final ImportedDlls imported;

    private final Execution execution;
    private final WindowsDlls dlls;
    private final MingwArchives archives;
    private final Library library;
    private final Map<String, String> dllNames = new ConcurrentHashMap<>(0);
    /** The DLLs of the imports that are in the link, as those spell them. */
    private final Set<String> importedFrom = new CopyOnWriteArraySet<>();

    private Toolchain toolchain;
    private boolean settled;

    NativeRuntime(Execution execution, WindowsDlls dlls, MingwArchives archives, Library library) {
        this.execution = execution;
        this.dlls = dlls;
        this.archives = archives;
        this.library = library;
        imported = new ImportedDlls(execution, library);
        toolchain = archives.servedBy(library);
        settled = toolchain != Toolchain.UNKNOWN;
    }

    synchronized void add(CoffObject object) {
        dllNames.putAll(object.namedDll());
        String reference = Imports.referenceOf(object);
        if (reference != null) {
            importedFrom.add(Imports.dllOf(reference, Map.of()));
        }
        if (!settled && (toolchain == Toolchain.UNKNOWN || toolchain == Toolchain.MINGW)) {
            Toolchain shown = Toolchain.of(object);
            toolchain = toolchain == Toolchain.UNKNOWN || shown == Toolchain.MINGW_UNIVERSAL ? shown : toolchain;
        }
    }

    /** Never {@code UNKNOWN}, and the same from the first call on. */
    synchronized Toolchain toolchain() {
        if (!settled && toolchain == Toolchain.MINGW && archives.areUniversal()) {
            toolchain = Toolchain.MINGW_UNIVERSAL;
        }
        toolchain = toolchain == Toolchain.UNKNOWN ? Toolchain.MICROSOFT : toolchain;
        settled = true;
        return toolchain;
    }

    static String dllOf(Toolchain toolchain) {
        return toolchain == Toolchain.MINGW ? WindowsDlls.OLD : WindowsDlls.UNIVERSAL;
    }

    @Override
    public @Nullable Supply find(String name, RuntimeUse use, boolean weak) {
        execution.session().linkLock().lock();
        try {
            int separator = name.indexOf(Coff.DLL_SEPARATOR);
            if (name.startsWith(HostRuntime.HELPER_PREFIX) || dlls.isHelpers(library)) {
                return dlls.find(name, use, weak);
            }
            return separator < 0 ? findPlain(name) : findImport(name, name.substring(separator + 1));
        } finally {
            execution.session().linkLock().unlock();
        }
    }

    /** A pointer that is not found is made by the linker. Only MinGW has some of its own. */
    private @Nullable Supply findPlain(String name) {
        Toolchain chosen = toolchain();
        boolean pointer = name.startsWith(Coff.POINTER_PREFIX);
        String plain = pointer ? name.substring(Coff.POINTER_PREFIX.length()) : name;
        Supply found = own(dllOf(chosen), plain);
        found = found != null || pointer ? found : undeclaredImport(name);
        if (found != null || WindowsItself.SERVED_FOR_EACH_UNIT.containsKey(plain)) {
            return pointer ? null : found;
        }
        found = chosen == Toolchain.MICROSOFT ? null : inArchives(chosen, name);
        if (found != null || pointer) {
            return found;
        }
        List<String> runtime = chosen == Toolchain.MINGW ? List.of(WindowsDlls.OLD) : UNIVERSAL_DLLS;
        found = dlls.findIn(runtime, OLD_NAMES.contains(name) ? "_".concat(name) : name);
        found = found != null ? found : inHelpers(STATIC, name);
        found = found != null ? found : dlls.findIn(WindowsDlls.SYSTEM, name);
        if (found != null || chosen != Toolchain.MICROSOFT) {
            return found;
        }
        found = dlls.findIn(CXX_DLLS, name);
        // clang's objects may need a compiler's helpers, of which Microsoft has none.
        return found != null ? found : inArchives(Toolchain.MINGW_UNIVERSAL, name);
    }

    /** An import library offers a variable only through its pointer. MinGW's linkers let code do without that. */
    private @Nullable Supply undeclaredImport(String name) {
        if (!importedFrom.isEmpty() && hasPointerTo(name)) {
            for (String dll : importedFrom) {
                Supply found = findImport(dll + Coff.DLL_SEPARATOR + name, name);
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }

    private boolean hasPointerTo(String name) {
        return execution.session().offers(library, Coff.POINTER_PREFIX.concat(name));
    }

    /** Some of Tenon's own serve any runtime, and some one DLL. */
    private @Nullable Supply own(String dll, String name) {
        Supply found = inHelpers(OWN, name);
        return found != null
                ? found
                : inHelpers(dll.equals(WindowsDlls.OLD) ? OWN + "msvcrt." : OWN + "ucrtbase.", name);
    }

    private @Nullable Supply inHelpers(String prefix, String name) {
        String label = prefix.concat(name.replace('?', '$').replace('@', '.'));
        return execution.session().offers(dlls.helpers(), label) ? new Supply(0, dlls.helpers(), label) : null;
    }

    private @Nullable Supply inArchives(Toolchain chosen, String name) {
        Library mingw = archives.areInstalled() ? archives.of(chosen) : library;
        return !mingw.equals(library) && execution.session().offers(mingw, name) ? new Supply(0, mingw, name) : null;
    }

    /** What is not found here is sought in the libraries that this one links against. */
    private @Nullable Supply findImport(String reference, String name) {
        String dll = Imports.dllOf(reference, dllNames);
        if (WindowsNames.isRuntimeDll(dll)) {
            Supply own = own(dll.toLowerCase(Locale.ROOT), name);
            if (own != null || WindowsItself.SERVED_FOR_EACH_UNIT.containsKey(name)) {
                return own;
            }
        }
        SharedLibrary opened = imported.open(dll);
        long address = opened == null ? 0 : opened.find(Imports.exportOf(reference));
        return address == 0 ? null : new Supply(address, null);
    }

    /** No DLL can see a program's names, but the compiler's own calls can. */
    @Override
    public boolean mayUse(String name) {
        return name.startsWith("__");
    }

    @Override
    public @Nullable String whyMissing(String name) {
        if (name.indexOf(Coff.DLL_SEPARATOR) >= 0) {
            String dll = Imports.dllOf(name, dllNames);
            return imported.open(dll) != null
                    ? "an import library takes it from " + dll + ", which does not export it"
                    : "an import library takes it from " + dll + ", which Windows cannot find or load; hint: put its"
                            + " folder, and those of the DLLs that it needs, on PATH";
        }
        if (hasPointerTo(name)) {
            return "it is a DLL's variable, and nothing else is imported from that DLL; hint: declare it dllimport";
        }
        return toolchain() != Toolchain.MICROSOFT && !archives.areInstalled()
                ? "it may be in MinGW's own libraries, which were not found; hint: put MinGW's bin folder on PATH, or"
                        + " the folders of libmingwex.a and libgcc.a in LIBRARY_PATH"
                : null;
    }
}
