package dev.tenon.plugins.jfr;

import dev.tenon.core.spi.LinkListener;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

@Name("dev.tenon.Unit")
@Label("Link Unit")
@Category("Tenon")
@Description("An object, archive member or shared library that took part in a step")
@StackTrace(false)
final class UnitEvent extends Event {
    @Label("Step")
    final String step;

    @Label("Library")
    final String library;

    @Label("Unit")
    final String unit;

    @Label("Reason")
    final String reason;

    @Label("Code")
    @DataAmount
    final long code;

    @Label("Constants")
    @DataAmount
    final long constants;

    @Label("Data")
    @DataAmount
    final long data;

    UnitEvent(String step, String library, LinkListener.Entry entry) {
        this.step = step;
        this.library = library;
        unit = entry.name();
        reason = entry.reason();
        code = entry.memory().code();
        constants = entry.memory().constants();
        data = entry.memory().data();
    }
}
