package dev.tenon.tests.hosts;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs tests in a JVM that Maven did not start. An argument is a class, or {@code -METHOD} to leave a test out. */
public final class TestRunner {
    private static final int FRAMES = 12;

    /** Shows how far a run has come, should it be cut short. */
    private static final class Progress implements TestExecutionListener {
        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.isTest()) {
                boolean passed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
                System.out.println((passed ? "ok     " : "FAILED ") + test.getDisplayName());
            }
        }
    }

    private TestRunner() {}

    public static void main(String[] arguments) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String name : arguments) {
            if (!name.startsWith("-")) {
                request.selectors(DiscoverySelectors.selectClass(name));
            }
        }
        PostDiscoveryFilter wanted =
                test -> FilterResult.includedIf(!(test.getSource().orElse(null) instanceof MethodSource method
                        && List.of(arguments).contains("-" + method.getMethodName())));
        request.filters(wanted, EngineFilter.includeEngines("junit-jupiter"));
        if (Boolean.getBoolean("tenon.isolated")) {
            request.filters(TagFilter.excludeTags("in-process"));
        }
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener, new Progress());
        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out, true, StandardCharsets.UTF_8), FRAMES);
        System.out.println(summary.getTestsSucceededCount() + " passed, " + summary.getTotalFailureCount() + " failed");
        System.exit(summary.getTestsSucceededCount() > 0 && summary.getTotalFailureCount() == 0 ? 0 : 1);
    }
}
