// Tells utf of each test that passes or fails under Surefire, which writes a report only when a whole class has run.
// It is compiled against empty stand-ins for JUnit's types, so it reaches them by reflection alone.

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

public final class UtfListener implements TestExecutionListener {
    private static final String EVENTS = System.getenv("UTF_EVENTS");

    public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
        try {
            Object source = ((Optional<?>) call(test, "getSource")).orElse(null);
            boolean isMethod = source != null && source.getClass().getSimpleName().equals("MethodSource");
            if (EVENTS == null || !isMethod || !(Boolean) call(test, "isTest")) return;
            String status = call(result, "getStatus").toString();
            Object thrown = ((Optional<?>) call(result, "getThrowable")).orElse(null);
            StringWriter trace = new StringWriter();
            if (thrown != null) ((Throwable) thrown).printStackTrace(new PrintWriter(trace));
            String outcome = status.equals("SUCCESSFUL") ? "passed"
                : status.equals("ABORTED") ? "skipped"
                : thrown instanceof AssertionError ? "failed" : "errored";
            String line = "[" + quoted(call(source, "getClassName")) + "," + quoted(name(test, source)) + ","
                + quoted(outcome) + "," + quoted(trace) + "]\n";
            try (FileOutputStream events = new FileOutputStream(EVENTS, true)) {
                events.write(line.getBytes(StandardCharsets.UTF_8));
            }
        } catch (ReflectiveOperationException | IOException error) {
            System.err.println("utf could not note a test's result: " + error);
        }
    }

    /** As Surefire has it: `total`, or `prices(int)[1]` for one of several cases. */
    private static String name(Object test, Object source) throws ReflectiveOperationException {
        String method = (String) call(source, "getMethodName");
        String legacy = (String) call(test, "getLegacyReportingName");
        return legacy.startsWith(method) && !legacy.endsWith("()") ? legacy : method;
    }

    private static Object call(Object target, String method) throws ReflectiveOperationException {
        return target.getClass().getMethod(method).invoke(target);
    }

    private static String quoted(Object value) {
        StringBuilder json = new StringBuilder("\"");
        for (char letter : value.toString().toCharArray()) {
            boolean isPlain = letter >= ' ' && letter != '"' && letter != '\\';
            json.append(isPlain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
        }
        return json.append('"').toString();
    }
}
