package dev.tenon.jitlink.object;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An object's symbols, with some moved and some local ones added. */
public final class EditedSymbols implements Symbols {
    private final Symbols input;
    private final List<String> addedNames = new ArrayList<>(0);
    private final Map<Integer, Place> places = new HashMap<>();

    private record Place(int section, long value) {}

    EditedSymbols(Symbols input) {
        this.input = input;
    }

    public int add(String name, int section, long value) {
        int symbol = count();
        addedNames.add(name);
        move(symbol, section, value);
        return symbol;
    }

    public void move(int symbol, int section, long value) {
        places.put(symbol, new Place(section, value));
    }

    private boolean isInput(int symbol) {
        return symbol < input.count();
    }

    @Override
    public int count() {
        return input.count() + addedNames.size();
    }

    @Override
    public String name(int symbol) {
        return isInput(symbol) ? input.name(symbol) : addedNames.get(symbol - input.count());
    }

    @Override
    public long nameHead(int symbol) {
        return isInput(symbol) ? input.nameHead(symbol) : 0;
    }

    @Override
    public int copyName(int symbol, int most, ByteBuffer to, int at) {
        return isInput(symbol) ? input.copyName(symbol, most, to, at) : 0;
    }

    @Override
    public int section(int symbol) {
        Place place = places.get(symbol);
        return place == null ? input.section(symbol) : place.section();
    }

    @Override
    public long value(int symbol) {
        Place place = places.get(symbol);
        return place == null ? input.value(symbol) : place.value();
    }

    @Override
    public long size(int symbol) {
        return places.containsKey(symbol) ? 0 : input.size(symbol);
    }

    @Override
    public int kind(int symbol) {
        return isInput(symbol) ? input.kind(symbol) : 0;
    }

    @Override
    public boolean isSection(int symbol) {
        return isInput(symbol) && input.isSection(symbol);
    }

    @Override
    public boolean isIndirect(int symbol) {
        return isInput(symbol) && input.isIndirect(symbol);
    }

    @Override
    public int entryOf(int symbol) {
        return isInput(symbol) ? input.entryOf(symbol) : -1;
    }

    @Override
    public int symbolOf(int entry) {
        return input.symbolOf(entry);
    }
}
