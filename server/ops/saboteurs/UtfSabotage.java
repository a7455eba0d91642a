// What instrumented Java calls. UTF_SABOTAGE is the site that is on, and UTF_REACHED a file for those that run.
// Each package gets a copy, and may have classes with the same names as the library's, hence the imports.
package sabotaged;

import java.io.FileOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

@SuppressWarnings({"unchecked", "rawtypes"})
final class UtfSabotage {
    private static final int ACTIVE = Integer.parseInt(System.getenv().getOrDefault("UTF_SABOTAGE", "0"));
    private static final String LOG = System.getenv("UTF_REACHED");
    private static final Set<Integer> SEEN = Collections.newSetFromMap(new ConcurrentHashMap<Integer, Boolean>());

    private UtfSabotage() {}

    static boolean at(int site) {
        if (LOG != null && SEEN.add(site)) {
            try (FileOutputStream log = new FileOutputStream(LOG, true)) {
                log.write((site + "\n").getBytes(StandardCharsets.UTF_8));
            } catch (IOException error) {
                throw new IllegalStateException(error);
            }
        }
        return site == ACTIVE;
    }

    static boolean primitive(int site, boolean value) { return at(site) != value; }
    static byte primitive(int site, byte value) { return at(site) ? (byte) (value + 1) : value; }
    static short primitive(int site, short value) { return at(site) ? (short) (value + 1) : value; }
    static char primitive(int site, char value) { return at(site) ? (char) (value + 1) : value; }
    static int primitive(int site, int value) { return at(site) ? value + 1 : value; }
    static long primitive(int site, long value) { return at(site) ? value + 1 : value; }
    static float primitive(int site, float value) { return at(site) ? value + Math.abs(value) + 1 : value; }
    static double primitive(int site, double value) { return at(site) ? value + Math.abs(value) + 1 : value; }

    /** A site counts as run only where it makes a difference. */
    static <T> T object(int site, T value) {
        if (LOG == null && site != ACTIVE && site + 1 != ACTIVE) return value;
        Object wrong = wrong(value);
        if (wrong != value && at(site)) return (T) wrong;
        Object empty = empty(value);
        return empty != value && at(site + 1) ? (T) empty : value;
    }

    private static Object wrong(Object value) {
        if (value instanceof String) return "~" + new StringBuilder((String) value).reverse() + "~";
        if (value instanceof Boolean) return !(Boolean) value;
        if (value instanceof Integer) return (Integer) value + 1;
        if (value instanceof Long) return (Long) value + 1;
        if (value instanceof Double) return (Double) value + Math.abs((Double) value) + 1;
        if (value instanceof BigDecimal) return ((BigDecimal) value).add(BigDecimal.ONE);
        if (value instanceof Optional && ((Optional) value).isPresent()) {
            Object inner = wrong(((Optional) value).get());
            return inner == ((Optional) value).get() ? Optional.empty() : Optional.of(inner);
        }
        if (value instanceof Enum) {
            Object[] all = ((Enum) value).getDeclaringClass().getEnumConstants();
            return all[(((Enum) value).ordinal() + 1) % all.length];
        }
        if (value instanceof List && isStandard(value)) {
            List<Object> list = new ArrayList<>();
            for (Object part : ((List) value).toArray()) list.add(wrong(part));
            list.add(list.isEmpty() ? null : list.get(0));
            return list;
        }
        return value;
    }

    private static Object empty(Object value) {
        if (value instanceof String) return ((String) value).isEmpty() ? value : "";
        if (!isStandard(value)) return value;
        if (value instanceof List && !((List) value).isEmpty()) return new ArrayList<>();
        if (value instanceof Set && !((Set) value).isEmpty()) return new LinkedHashSet<>();
        return value instanceof Map && !((Map) value).isEmpty() ? new LinkedHashMap<>() : value;
    }

    /** Looking into any other collection could run the project's code. */
    private static boolean isStandard(Object value) {
        return value != null && value.getClass().getName().startsWith("java.util.");
    }
}
