package example.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sum;

import dev.tenon.spark.NativeFunction;
import java.net.URL;
import java.time.Duration;
import org.apache.spark.sql.SparkSession;

/** Calls two functions of words.c, whose object is in this application's jar. */
public final class Words {
    private Words() {}

    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder().appName("words").getOrCreate();
        spark.sql("SELECT repeat('größer ', int(id % 5)) AS line FROM range(1000)")
                .createOrReplaceTempView("lines");
        URL object = Words.class.getResource("/words.o");

        NativeFunction.scalar("count_words", "(string) -> int").from(object).register(spark);
        NativeFunction readingTime = NativeFunction.batch("reading_time", "(int) -> double")
                .from(object)
                .isolated(Duration.ofMinutes(1))
                .register(spark);

        spark.sql("SELECT count_words(line) AS words FROM lines")
                .select(sum("words"), sum(readingTime.apply(col("words"))))
                .show();
        spark.stop();
    }
}
