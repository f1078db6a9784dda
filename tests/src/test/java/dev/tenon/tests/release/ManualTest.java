package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Page;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
    private static final Pattern CODE = Pattern.compile("`[^`\n]+`");

    @ParameterizedTest
    @MethodSource("dev.tenon.tests.support.Page#all")
    void everyLinkLeadsToAFileAndAHeading(Page page) {
        for (MatchResult link :
                LINK.matcher(CODE.matcher(page.text()).replaceAll("")).results().toList()) {
            Path target = link.group(1).isEmpty() ? page.file() : page.file().resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(anchorsOf(Page.named(target.toString())))
                        .as(link.group())
                        .contains(link.group(2));
            }
        }
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        List<Page> pages = Page.all();
        for (Page page : pages.subList(1, pages.size())) {
            assertThat(pages.getFirst().text()).contains("| [docs/" + page + "]");
        }
    }

    private static List<String> anchorsOf(Page page) {
        return page.text()
                .lines()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
