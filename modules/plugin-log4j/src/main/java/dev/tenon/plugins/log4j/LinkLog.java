package dev.tenon.plugins.log4j;

import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.spi.LinkListener;
import java.util.Properties;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.logging.log4j.simple.SimpleLogger;
import org.apache.logging.log4j.util.PropertiesUtil;

/** A line for each step at INFO, or at WARN if it failed, and one for each of its units at DEBUG. */
final class LinkLog implements LinkListener {
    private static final String NAME = "dev.tenon";

    private final Logger logger;

    private LinkLog(Logger logger) {
        this.logger = logger;
    }

    /** With no level, the application's own configuration decides. */
    static LinkListener at(String level) {
        if (level.isEmpty()) {
            return new LinkLog(LogManager.getLogger(NAME));
        }
        Level least = Level.toLevel(level, null);
        if (least == null) {
            throw new IllegalArgumentException("'" + level + "' is no level, such as warn, info or debug");
        }
        PropertiesUtil none = new PropertiesUtil(new Properties());
        return new LinkLog(new SimpleLogger(NAME, least, false, true, false, false, null, null, none, System.err));
    }

    @Override
    public void linked(Event event) {
        describeLink("linked", event);
    }

    @Override
    public void checked(Event event) {
        describeLink("checked", event);
    }

    private void describeLink(String step, Event event) {
        logger.info("{}: {} {} in {}", library(event), step, count(event), time(event));
        if (logger.isDebugEnabled()) {
            for (Entry unit : event.units()) {
                MemoryUse use = unit.memory();
                logger.debug(
                        "  {}: {} bytes of code, {} of constants, {} of data{}",
                        Problem.printable(unit.name()),
                        use.code(),
                        use.constants(),
                        use.data(),
                        unit.reason().isEmpty() ? "" : "; " + Problem.printable(unit.reason()));
            }
        }
    }

    @Override
    public void initialized(Event event) {
        logger.info("{}: initialized {} in {}", library(event), count(event), time(event));
    }

    @Override
    public void failed(Event event, LinkException failure) {
        String reason = Problem.printable(
                String.valueOf(failure.getMessage()).lines().findFirst().orElse(""));
        logger.warn("{}: failed after {}: {}", library(event), time(event), reason);
        listUnits(event);
    }

    @Override
    public void unloaded(Event event) {
        logger.info("{}: unloaded {} in {}", library(event), count(event), time(event));
        listUnits(event);
    }

    private void listUnits(Event event) {
        if (logger.isDebugEnabled()) {
            for (Entry unit : event.units()) {
                logger.debug("  {}", Problem.printable(unit.name()));
            }
        }
    }

    private static String library(Event event) {
        return Problem.printable(event.library().name());
    }

    private static String count(Event event) {
        return event.units().size() + (event.units().size() == 1 ? " unit" : " units");
    }

    private static String time(Event event) {
        return Math.round(event.duration().toNanos() / 1e4) / 100.0 + " ms";
    }
}
