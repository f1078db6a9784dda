package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An address that Tenon handed out is not freed under code that is linked against it, however it got there. */
class BorrowedAddressTest extends SessionFixture {
    private static final String OWNER =
            "ANNOUNCE(\"owner\") int table[] = {1, 2, 3}; int twice(int x) { return 2 * x; }";
    private static final String CLIENT = "ANNOUNCE(\"client\") int twice(int); int use(void) { return twice(21); }";

    enum Route {
        LINK_AGAINST,
        WRAPPING_LOOKUP,
        REMEMBERING_LOOKUP,
        DEFINE,
        SUPPLY_ADDRESSES,
        REINTERPRETED,
        REINTERPRETED_IN_ANOTHER_ARENA;

        void connect(Library client, Library owner) {
            MemorySegment twice = owner.findOrThrow("twice");
            switch (this) {
                case LINK_AGAINST -> client.linkAgainst(owner);
                case WRAPPING_LOOKUP -> client.linkAgainst(owner.or(_ -> Optional.empty()));
                case REMEMBERING_LOOKUP ->
                    client.linkAgainst(name -> Optional.of(twice).filter(_ -> name.equals("twice")));
                case DEFINE -> client.define("twice", twice);
                case SUPPLY_ADDRESSES ->
                    client.add(Generator.of("twice", owed -> owed.supplyAddresses(Map.of("twice", twice))));
                case REINTERPRETED -> client.define("twice", twice.reinterpret(1));
                case REINTERPRETED_IN_ANOTHER_ARENA -> client.define("twice", twice.reinterpret(Arena.global(), null));
            }
        }
    }

    private final Session second = Session.open();

    @AfterEach
    void closeSecondSession() {
        second.close();
    }

    static Stream<Arguments> routesWithinAndAcrossSessions() {
        return Stream.of(Route.values())
                .flatMap(route -> Stream.of(Arguments.of(route, false), Arguments.of(route, true)));
    }

    private Library newClient(boolean inSecondSession) {
        Session home = inSecondSession ? second : session;
        Library client = home.newLibrary("client");
        client.define("note", Upcalls.ofText(home, notes::add, Throwable::printStackTrace));
        return client;
    }

    private static void assertRefused(Runnable close) {
        assertThatIllegalStateException().isThrownBy(close::run).withMessageContaining("client");
    }

    @ParameterizedTest
    @MethodSource("routesWithinAndAcrossSessions")
    @InProcess("two sessions in one process")
    void ownerStaysUntilItsUserHasClosed(Route route, boolean acrossSessions) {
        Unit owner = library.add(c("owner", OWNER));
        Library client = newClient(acrossSessions);
        route.connect(client, library);
        client.add(c("client", CLIENT));
        assertThat(callInt(client, "use")).isEqualTo(42);
        assertRefused(owner::close);
        assertRefused(library::close);
        if (acrossSessions) {
            assertRefused(session::close);
        }
        assertThat(callInt(client, "use")).isEqualTo(42);
        assertThat(callInt(library.findOrThrow("twice"), 4)).isEqualTo(8);
        client.close();
        owner.close();
        assertThat(notes).containsExactly("+owner", "+client", "-client", "-owner");
    }

    @ParameterizedTest
    @EnumSource(names = {"WRAPPING_LOOKUP", "DEFINE", "SUPPLY_ADDRESSES"})
    void sessionThatHoldsBothClosesTheUserFirst(Route route) {
        Library older = newClient(false);
        Library owner = newLibrary("owner");
        owner.add(c("owner", OWNER));
        Path object = c("client", CLIENT);
        for (Library client : List.of(older, newClient(false))) {
            route.connect(client, owner);
            client.add(object);
            client.initialize();
        }
        session.close();
        assertThat(notes).containsExactly("+owner", "+client", "+client", "-client", "-client", "-owner");
    }

    @ParameterizedTest
    @CsvSource({
        "REMEMBERING_LOOKUP, false",
        "DEFINE, false",
        "DEFINE, true",
        "SUPPLY_ADDRESSES, true",
        "REINTERPRETED, true"
    })
    @InProcess("two sessions in one process")
    void linkFailsIfTheOwnerClosedBeforeIt(Route route, boolean acrossSessions) {
        Unit owner = library.add(c("owner", OWNER));
        Library client = newClient(acrossSessions);
        route.connect(client, library);
        client.add(c("client", CLIENT));
        owner.close();
        assertThatThrownBy(() -> client.find("use")).isInstanceOf(LinkException.class);
        assertThat(notes).containsExactly("+owner", "-owner");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @InProcess("two sessions in one process")
    void sliceOfAVariableKeepsItsOwner(boolean acrossSessions) {
        Unit owner = library.add(c("owner", OWNER));
        Library client = newClient(acrossSessions);
        client.define("last", library.findOrThrow("table").asSlice(2L * Integer.BYTES));
        client.add(c("client", "extern int last; int use(void) { return last; }", "-fPIC"));
        assertThat(callInt(client, "use")).isEqualTo(3);
        assertRefused(owner::close);
        client.close();
        owner.close();
        assertThat(notes).containsExactly("+owner", "-owner");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @InProcess("two sessions in one process")
    void upcallKeepsItsLibrary(boolean acrossSessions) {
        Library client = newClient(acrossSessions);
        client.define("twice", Upcalls.ofInt(library, x -> 2 * x));
        client.add(c("client", CLIENT));
        assertThat(callInt(client, "use")).isEqualTo(42);
        assertRefused(library::close);
        assertThat(callInt(client, "use")).isEqualTo(42);
        client.close();
        library.close();
    }

    @Test
    void libraryThatUsesItsOwnAddressesCanClose() {
        library.define("twice", Upcalls.ofInt(library, x -> 2 * x));
        library.add(c("client", CLIENT));
        library.define("again", library.findOrThrow("use"));
        library.add(c("top", "ANNOUNCE(\"top\") int again(void); int top(void) { return again(); }"));
        assertThat(callInt(library, "top")).isEqualTo(42);
        library.close();
        assertThat(notes).containsExactly("+client", "+top", "-top", "-client");
    }

    @Test
    @InProcess("two sessions in one process")
    void closingTheUsersUnitIsEnough() {
        Unit owner = library.add(c("owner", OWNER));
        Library client = newClient(true);
        client.linkAgainst(library);
        Unit user = client.add(c("client", CLIENT));
        client.initialize();
        assertRefused(owner::close);
        user.close();
        owner.close();
        client.add(shop.path("client.o"));
        assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> client.find("use"));
    }

    @Test
    @InProcess("two sessions in one process")
    void linkThatFailedKeepsNothing() {
        Unit owner = library.add(c("owner", OWNER));
        Library client = newClient(true);
        client.linkAgainst(library);
        client.add(c("client", "int twice(int), missing(void); int use(void) { return twice(missing()); }"));
        assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> client.find("use"));
        owner.close();
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
    }

    @Test
    @InProcess("two sessions in one process")
    void oldVersionIsNotDiscardedUnderAUserOfItsVariable() {
        Path version = c("version", "int count = 7; int get(void) { return count; }");
        ReplaceableUnit unit = library.addReplaceable(version);
        MemorySegment old = library.findOrThrow("count");
        unit.replace(version, StaticData.FRESH);
        Library client = newClient(true);
        client.define("count", old);
        client.add(c("client", "extern int count; int use(void) { return ++count; }", "-fPIC"));
        assertThat(callInt(client, "use")).isEqualTo(8);
        assertThat(unit.discardOldVersions().total()).isPositive();
        assertThat(callInt(client, "use")).isEqualTo(9);
        assertThat(callInt(library, "get")).isEqualTo(7);
        client.close();
        assertThat(unit.discardOldVersions()).isEqualTo(MemoryUse.NONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closedLibraryOfAnotherSessionIsPassedOver(boolean withItsSession) {
        Library gone = second.newLibrary("gone");
        gone.add(c("gone", "int twice(int x) { return -1; }"));
        Library client = newClient(false);
        client.linkAgainst(gone);
        client.linkAgainst(library);
        library.add(c("owner", OWNER));
        client.add(c("client", CLIENT));
        if (withItsSession) {
            second.close();
        } else {
            gone.close();
        }
        assertThat(callInt(client, "use")).isEqualTo(42);
    }
}
