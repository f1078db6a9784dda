package example.words;

/** Prints the words of its arguments. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        int count = Words.split(String.join(" ", arguments), System.out::println);
        System.out.println(count + " words");
    }
}
