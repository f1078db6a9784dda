package dev.tenon.spark.catalyst;

import java.util.ArrayList;
import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Between Scala's sequences and Java's lists. */
final class Seqs {
    private Seqs() {}

    static <T> Seq<T> seq(List<? extends T> list) {
        return CollectionConverters.asScala(new ArrayList<T>(list)).toList();
    }

    /** A copy, which may be changed. */
    static <T> List<T> list(scala.collection.Seq<? extends T> seq) {
        return new ArrayList<>(CollectionConverters.asJava(seq));
    }

    static <T> Seq<T> concat(Seq<? extends T> first, Seq<? extends T> second) {
        List<T> both = list(first);
        both.addAll(list(second));
        return seq(both);
    }
}
