package dev.tenon.host.llvm;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.stubs.llvm.Llvm;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The numbers by which the loaded libLLVM describes IR. They are not the same in all versions: 23 put a kind of value in
 * the middle of the list. So they are read from a module that has one of each thing.
 */
final class Enumerators {
    /** It is only parsed, and need not be valid. The constructor takes the instructions in this order. */
    private static final String SPECIMEN = """
            @variable = hidden unnamed_addr global [2 x i8] zeroinitializer
            @expression = global ptr getelementptr (i8, ptr @variable, i64 1)
            @label = global ptr blockaddress(@function, %joined)
            @alias = alias i8, ptr @variable
            @ifunc = ifunc void (), ptr @function
            define ptr @function(ptr %p, i1 %c) {
            entry:
              %integer = load i32, ptr %p
              %vector = load <2 x i32>, ptr %p
              %scalable = load <vscale x 2 x i32>, ptr %p
              store i32 0, ptr %p
              %element = getelementptr i8, ptr %p, i64 1
              %chosen = select i1 %c, ptr %p, ptr %element
              %swapped = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
              %added = atomicrmw add ptr %p, i32 1 monotonic
              call void asm "", ""()
              invoke void %p() to label %joined unwind label %joined
            joined:
              %merged = phi i32 [ 0, %entry ]
              callbr void asm "", ""() to label %joined []
            }
            """;

    private static volatile @Nullable Enumerators learned;

    // LLVMValueKind
    final int function;
    final int variable;
    final int alias;
    final int indirectFunction;
    final int blockAddress;
    final int constantExpression;
    final int zeroAggregate;
    final int inlineAssembly;

    // LLVMOpcode
    final int load;
    final int store;
    final int getElementPointer;
    final int select;
    final int compareAndExchange;
    final int readModifyWrite;
    final int call;
    final int invoke;
    final int phi;
    final int callAndBranch;

    // LLVMTypeKind
    final int functionType;
    final int integerType;
    final int vectorType;
    final int scalableVectorType;

    // LLVMVisibility, LLVMUnnamedAddr and LLVMAtomicOrdering
    final int hidden;
    final int globalUnnamedAddress;
    final int notAtomic;

    private final Map<Linkage, Integer> linkages = new EnumMap<>(Linkage.class);

    private Enumerators(LlvmModule specimen) {
        long code = Llvm.LLVMGetFirstFunction(specimen.handle);
        long data = variableIn(specimen, "variable");
        function = kindOf(code);
        variable = kindOf(data);
        alias = kindOf(Llvm.LLVMGetFirstGlobalAlias(specimen.handle));
        indirectFunction = kindOf(Llvm.LLVMGetFirstGlobalIFunc(specimen.handle));
        blockAddress = kindOf(Llvm.LLVMGetOperand(variableIn(specimen, "label"), 0));
        constantExpression = kindOf(Llvm.LLVMGetOperand(variableIn(specimen, "expression"), 0));
        zeroAggregate = kindOf(Llvm.LLVMGetOperand(data, 0));
        functionType = (int) Llvm.LLVMGetTypeKind(Llvm.LLVMGlobalGetValueType(code));
        hidden = (int) Llvm.LLVMGetVisibility(data);
        globalUnnamedAddress = (int) Llvm.LLVMGetUnnamedAddress(data);

        Iterator<Value> instructions = Global.instructionsOf(code).iterator();
        Value integerLoad = instructions.next();
        load = integerLoad.opcode();
        notAtomic = (int) Llvm.LLVMGetOrdering(integerLoad.handle);
        integerType = typeKindOf(integerLoad);
        vectorType = typeKindOf(instructions.next());
        scalableVectorType = typeKindOf(instructions.next());
        store = instructions.next().opcode();
        getElementPointer = instructions.next().opcode();
        select = instructions.next().opcode();
        compareAndExchange = instructions.next().opcode();
        readModifyWrite = instructions.next().opcode();
        Value assemblyCall = instructions.next();
        call = assemblyCall.opcode();
        inlineAssembly = kindOf(Llvm.LLVMGetOperand(assemblyCall.handle, 0));
        invoke = instructions.next().opcode();
        phi = instructions.next().opcode();
        callAndBranch = instructions.next().opcode();

        for (Linkage linkage : Linkage.values()) {
            linkages.put(linkage, (int) Llvm.LLVMGetLinkage(variableIn(specimen, linkage.name())));
        }
    }

    /** Asks the libLLVM that has been loaded, unless that was done before. */
    static void learn() throws LlvmException {
        if (learned != null) {
            return;
        }
        StringBuilder text = new StringBuilder(SPECIMEN);
        for (Linkage linkage : Linkage.values()) {
            boolean declares = linkage == Linkage.EXTERNAL || linkage == Linkage.EXTERN_WEAK;
            text.append('@').append(linkage.name()).append(" = ");
            text.append(linkage.name().toLowerCase(Locale.ROOT));
            text.append(declares ? " global i8\n" : " global [1 x i8] zeroinitializer\n");
        }
        try (LlvmContext context = new LlvmContext()) {
            learned = new Enumerators(context.parse(text.toString().getBytes(US_ASCII)));
        } catch (LlvmException e) {
            throw new LlvmException(
                    "cannot use " + LlvmLibrary.file() + ", whose IR Tenon does not know\n" + e.words());
        }
    }

    static Enumerators get() {
        return Objects.requireNonNull(learned);
    }

    int codeOf(Linkage linkage) {
        return Objects.requireNonNull(linkages.get(linkage));
    }

    Linkage linkageOf(int code) {
        for (Map.Entry<Linkage, Integer> known : linkages.entrySet()) {
            if (known.getValue() == code) {
                return known.getKey();
            }
        }
        throw new IllegalArgumentException("unknown linkage " + code);
    }

    private static long variableIn(LlvmModule specimen, String name) {
        return Objects.requireNonNull(specimen.variable(name)).handle;
    }

    private static int kindOf(long value) {
        return (int) Llvm.LLVMGetValueKind(value);
    }

    private static int typeKindOf(Value value) {
        return (int) Llvm.LLVMGetTypeKind(Llvm.LLVMTypeOf(value.handle));
    }
}
