package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.seq;

import dev.tenon.spark.call.BatchCaller;
import dev.tenon.spark.call.Caller;
import dev.tenon.spark.call.ScalarCaller;
import dev.tenon.spark.code.Declaration;
import dev.tenon.spark.code.ValueType;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ImplicitCastInputTypes;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.Inline;
import org.apache.spark.sql.internal.types.StringTypeWithCollation;
import org.apache.spark.sql.types.AbstractDataType;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A call of a native function. Most calls of batch functions are moved to a {@link NativeBatchExec}. One that stays where it
 * is gets batches of one row.
 */
public final class NativeCall extends Expression
        implements ImplicitCastInputTypes, UserDefinedExpression, Serializable {
    private static final long serialVersionUID = 1;

    /** A collation does not change a string's bytes. */
    private static final AbstractDataType ANY_STRING = new StringTypeWithCollation(true, true, true);

    final Version version;

    @SuppressWarnings("serial") // Scala's sequences are serializable, though their interface does not say so.
    private final Seq<Expression> arguments;

    private transient @Nullable Caller interpreter;

    public NativeCall(Version version, Seq<Expression> arguments) {
        this.version = version;
        this.arguments = arguments;
    }

    static boolean isBatch(Expression expression) {
        return expression instanceof NativeCall call && call.function().batch();
    }

    static boolean isIsolated(Expression expression) {
        return expression instanceof NativeCall call && call.function().isolated();
    }

    private Declaration function() {
        return version.function();
    }

    @Override
    public String name() {
        return function().name();
    }

    @Override
    public String prettyName() {
        return name();
    }

    @Override
    public DataType dataType() {
        return function().signature().result().sparkType();
    }

    @Override
    public Seq<AbstractDataType> inputTypes() {
        return seq(function().signature().parameters().stream()
                .map(type -> type == ValueType.STRING ? ANY_STRING : type.sparkType())
                .toList());
    }

    @Override
    public TypeCheckResult checkInputDataTypes() {
        return ImplicitCastInputTypes.super.checkInputDataTypes();
    }

    @Override
    public boolean nullable() {
        return function().makesNulls() || arguments.exists(Expression::nullable);
    }

    @Override
    public boolean nullIntolerant() {
        return !function().batch();
    }

    /** Spark then does not copy a call into a filter on its result. */
    @Override
    public boolean expensive() {
        return true;
    }

    @Override
    public boolean deterministic() {
        return function().deterministic() && arguments.forall(Expression::deterministic);
    }

    @Override
    public @Nullable Object eval(InternalRow row) {
        @Nullable Object[] values = new Object[arguments.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = arguments.apply(i).eval(row);
            if (values[i] == null && nullIntolerant()) {
                return null;
            }
        }
        // The driver's threads share expressions.
        synchronized (this) {
            if (interpreter == null) {
                interpreter = function().batch() ? new BatchCaller(version) : new ScalarCaller(version);
            }
            return interpreter.callBoxed(values);
        }
    }

    @Override
    public ExprCode doGenCode(CodegenContext context, ExprCode result) {
        String type = (function().batch() ? BatchCaller.class : ScalarCaller.class).getName();
        String reference = context.addReferenceObj("version", version, Version.class.getName());
        String caller = context.addMutableState(
                type, "caller", field -> field + " = new " + type + "(" + reference + ");", false, true);
        List<ExprCode> values = Seqs.<Expression>list(arguments).stream()
                .map(argument -> argument.genCode(context))
                .toList();
        String code = "boolean %s = true;\n%s %s = %s;\n"
                        .formatted(
                                result.isNull(),
                                CodeGenerator.javaType(dataType()),
                                result.value(),
                                CodeGenerator.defaultValue(dataType(), false))
                + (function().batch()
                        ? boxedCall(context, caller, values, result)
                        : scalarCall(caller, values, result));
        return result.copy(
                new CodeBlock(seq(List.of("", "")), seq(List.of(new Inline(code)))), result.isNull(), result.value());
    }

    private String scalarCall(String caller, List<ExprCode> values, ExprCode result) {
        StringBuilder code = new StringBuilder();
        for (ExprCode value : values) {
            code.append("%s\nif (!%s) {\n".formatted(value.code(), value.isNull()));
        }
        for (int i = 0; i < values.size(); i++) {
            ValueType type = function().signature().parameters().get(i);
            code.append("%s.set%s(%s, %s);\n"
                    .formatted(caller, methodFor(type), i, values.get(i).value()));
        }
        code.append("%s = (%s) %s.call%s();\n"
                .formatted(
                        result.value(),
                        CodeGenerator.javaType(dataType()),
                        caller,
                        methodFor(function().signature().result())));
        code.append("%s = %s;\n".formatted(result.isNull(), function().makesNulls() ? caller + ".wasNull()" : "false"));
        return code.append("}\n".repeat(values.size())).toString();
    }

    /** The end of the names of {@link ScalarCaller}'s methods. */
    private static String methodFor(ValueType type) {
        return switch (type) {
            case BOOLEAN -> "Boolean";
            case BYTE, SHORT, INT, LONG, DATE, TIMESTAMP, TIMESTAMP_NTZ -> "Long";
            case FLOAT -> "Float";
            case DOUBLE -> "Double";
            case STRING -> "String";
            case BINARY -> "Binary";
        };
    }

    private String boxedCall(CodegenContext context, String caller, List<ExprCode> values, ExprCode result) {
        String boxes = context.freshName("arguments");
        String box = context.freshName("result");
        StringBuilder code = new StringBuilder("Object[] %s = new Object[%s];\n".formatted(boxes, values.size()));
        for (int i = 0; i < values.size(); i++) {
            ExprCode value = values.get(i);
            String type = CodeGenerator.javaType(arguments.apply(i).dataType());
            code.append("%s\nif (!%s) %s[%s] = (%s) (%s);\n"
                    .formatted(value.code(), value.isNull(), boxes, i, type, value.value()));
        }
        code.append("Object %s = %s.callBoxed(%s);\n".formatted(box, caller, boxes));
        code.append("%s = %s == null;\n".formatted(result.isNull(), box));
        code.append("if (!%s) %s = (%s) %s;\n"
                .formatted(result.isNull(), result.value(), CodeGenerator.boxedType(dataType()), box));
        return code.toString();
    }

    @Override
    public String toString() {
        return name() + arguments.mkString("(", ", ", ")");
    }

    // What Scala writes for a case class.

    @Override
    public Seq<Expression> children() {
        return arguments;
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
        return new NativeCall(version, children);
    }

    @Override
    public int productArity() {
        return 2;
    }

    @Override
    public Object productElement(int index) {
        return List.of(version, arguments).get(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof NativeCall;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof NativeCall call && version.equals(call.version) && arguments.equals(call.arguments);
    }

    @Override
    public int hashCode() {
        return 31 * version.hashCode() + arguments.hashCode();
    }
}
