package dev.tenon.jitlink.aarch64;

import static dev.tenon.jitlink.aarch64.Encodings.IP0;
import static dev.tenon.jitlink.aarch64.Encodings.LINK;
import static dev.tenon.jitlink.aarch64.Encodings.SP;

import dev.tenon.core.Problem;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import dev.tenon.jitlink.relocate.FarTargets;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Site;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Sets a field whatever the distance. A far call goes through a stub. An instruction that forms or loads from a far
 * address becomes a branch to a thunk, which has the same effect and changes nothing else; since all instructions have
 * one size, that needs no decoding of what is around it.
 */
public final class ArmPatcher {
    private static final int THUNK_SIZE = 16;

    private final PartLink link;
    private final FarTargets farTargets;
    private final LinkErrors errors;

    public ArmPatcher(RelocationContext context) {
        link = context.link();
        farTargets = context.farTargets();
        errors = context.errors();
    }

    /** Makes the site refer to X, which is the address S of its symbol, or of a GOT entry, plus an addend. */
    public void put(Site site, Field field, long S, long X) {
        long P = site.address();
        if (field.form() == Field.Form.CALL && S == 0) {
            site.out().putInt(site.at(), Encodings.NOP); // The ABI's rule for a weak function that is absent.
        } else if (field.form() == Field.Form.DATA && field.width() == Integer.BYTES && field.relative()) {
            farTargets.putOrReach(site, FarField.Kind.PC_RELATIVE, S, X - P);
        } else if (field.mayTriggerErratum(P) && loadConstant(site, X & -Field.PAGE_SIZE)) {
            return;
        } else if (!field.put(site.out(), site.at(), X, P)) {
            putFar(site, field, S, X);
        }
    }

    private void putFar(Site site, Field field, long S, long X) {
        long value = field.valueOf(X, site.address());
        if (field.fits(value)) {
            String message = "needs '" + site.symbolName() + "' aligned to " + (1 << field.shift()) + " bytes";
            site.report(errors, Problem.Kind.MALFORMED_INPUT, message);
        } else if (field.form() == Field.Form.DATA && field.width() == Integer.BYTES) {
            farTargets.putOrReach(site, FarField.Kind.ABSOLUTE_UNSIGNED, S, X);
        } else if (!reach(site, field, X)) {
            site.reportOverflow(errors, value, field.bits());
        }
    }

    private boolean reach(Site site, Field field, long X) {
        return switch (field.form()) {
            case CALL -> call(site, X);
            case PAGE -> loadConstant(site, X & -Field.PAGE_SIZE);
            case ADDRESS -> loadConstant(site, X);
            case LITERAL -> loadFrom(site, X);
            default -> false;
        };
    }

    private boolean call(Site site, long target) {
        if (Field.CALL.put(site.out(), site.at(), link.plt.stubFor(target), site.address())) {
            return true;
        }
        Chunk stub = thunkFor(site, THUNK_SIZE);
        if (stub != null) {
            stub.bytes().putInt(Encodings.ldrLiteral(IP0, 8)).putInt(Encodings.br(IP0));
            stub.bytes().putLong(target);
        }
        return stub != null && Field.CALL.put(site.out(), site.at(), stub.address(), site.address());
    }

    private boolean loadConstant(Site site, long value) {
        Chunk thunk = thunkFor(site, THUNK_SIZE);
        if (thunk != null) {
            thunk.bytes().putInt(Encodings.ldrLiteral(registerOf(site), 8));
            divert(site, thunk, value);
        }
        return thunk != null;
    }

    /** A load into a vector register has no register to spare for the address. */
    private boolean loadFrom(Site site, long address) {
        int instruction = site.out().getInt(site.at());
        int register = registerOf(site);
        int load = switch (instruction >>> 24) {
            case 0x18 -> 0xb9400000; // ldr w
            case 0x58 -> 0xf9400000; // ldr x
            case 0x98 -> 0xb9800000; // ldrsw
            default -> 0;
        };
        Chunk thunk = load == 0 || register == SP ? null : thunkFor(site, THUNK_SIZE + Long.BYTES);
        if (thunk != null) {
            thunk.bytes().putInt(Encodings.ldrLiteral(register, THUNK_SIZE)).putInt(load | register << 5 | register);
            divert(site, thunk, address);
        }
        return thunk != null;
    }

    /** Replaces the load of a thread-local's offset by a thunk that asks a descriptor, or returns false. */
    public boolean offsetFromDescriptor(Site site, long descriptor) {
        int size = 40;
        Chunk thunk = thunkFor(site, size);
        if (thunk != null) {
            int register = registerOf(site);
            ByteBuffer code = thunk.bytes();
            code.putInt(Encodings.push(0, LINK)).putInt(Encodings.ldrLiteral(0, size - Long.BYTES - Integer.BYTES));
            code.putInt(Encodings.ldr(LINK, 0, 0)).putInt(Encodings.blr(LINK));
            boolean saved = register == 0 || register == LINK;
            code.putInt(saved ? Encodings.str(0, SP, register == 0 ? 0 : Long.BYTES) : Encodings.mov(register, 0));
            code.putInt(Encodings.pop(0, LINK));
            divert(site, thunk, descriptor);
        }
        return thunk != null;
    }

    /** Makes a branch through a register go elsewhere whenever the register holds one address. */
    public void divertCall(Site site, long from, long to) {
        int instruction = site.out().getInt(site.at());
        int register = RegisterCalls.registerOf(instruction);
        Chunk thunk = register < 0 ? null : thunkFor(site, 56);
        if (thunk == null) {
            site.report(
                    errors,
                    Problem.Kind.UNSUPPORTED,
                    "cannot keep a call of '" + site.symbolName() + "' in its version");
            return;
        }
        // A jump may be that of a switch, across which every register and flag is in use.
        int spare = register == IP0 ? Encodings.IP1 : IP0;
        ByteBuffer code = thunk.bytes();
        code.putInt(Encodings.push(IP0, Encodings.IP1)).putInt(Encodings.ldrLiteral(spare, 36));
        code.putInt(Encodings.sub(spare, spare, register)).putInt(Encodings.cbz(spare, 12));
        code.putInt(Encodings.pop(IP0, Encodings.IP1)).putInt(Encodings.br(register));
        code.putInt(Encodings.pop(IP0, Encodings.IP1)).putInt(Encodings.ldrLiteral(IP0, 20));
        code.putInt(Encodings.br(IP0)).putInt(Encodings.TRAP).putLong(from).putLong(to);
        long distance = thunk.address() - site.address();
        site.out()
                .putInt(
                        site.at(),
                        instruction == Encodings.br(register) ? Encodings.b(distance) : Encodings.bl(distance));
    }

    private static int registerOf(Site site) {
        return site.out().getInt(site.at()) & 31;
    }

    /** Ends a thunk with the way back and its constant, and sends the site there. */
    private static void divert(Site site, Chunk thunk, long constant) {
        ByteBuffer code = thunk.bytes();
        code.putInt(Encodings.b(site.address() + Integer.BYTES - (thunk.address() + code.position())));
        code.putLong(code.limit() - Long.BYTES, constant);
        site.out().putInt(site.at(), Encodings.b(thunk.address() - site.address()));
    }

    private @Nullable Chunk thunkFor(Site site, int size) {
        boolean inCode = site.placed().segments[site.section()] == Layout.CODE && site.address() % Integer.BYTES == 0;
        return inCode ? link.synthetic.codeWithin(AArch64.MACHINE.callReach(), site.address(), size) : null;
    }
}
