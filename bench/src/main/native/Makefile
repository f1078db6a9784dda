# Builds the benchmarks' inputs and the peers' harnesses into the current folder.
here := $(dir $(lastword $(MAKEFILE_LIST)))
VPATH := $(here)inputs $(here)peers
.DELETE_ON_ERROR:

all: many.o many.so tiny.o tiny.so thrower.o libsqlite3.a libcrypto.a libcrypto.so orc_bench loader_bench
all: large.bc lto_bench program.bc helpers.bc filter.bc filter-with-helpers.bc
all: libprotobuf.a libstdc++.so libpython3.11-pic.a libz.so libexpat.so hello.o digest.o atexit.o query.o query.so kernel.o
all: callee.o caller.o libmodules.a dispatcher.o
all: scan.ll.in scan.c.in lljit_bench

%.o: %.c
	cc -O2 -c $< -o $@
%.o: %.cpp
	c++ -O2 -c $< -o $@
%.bc: %.c
	clang-22 -O2 -flto -c $< -o $@
%.in: %
	cp $< $@
%.so: %.c
	cc -O2 -fPIC -shared $< -o $@

all: compiler.o llvm.line
compiler.o: compiler.c
	cc -O2 $$(llvm-config-22 --cflags) -c $< -o $@
llvm.line:
	echo $$(llvm-config-22 --link-static --ldflags --libs --system-libs x86 passes) -lstdc++ >$@

many.s:
	seq 0 9999 | sed 's/.*/.globl query_kernel_&; .type query_kernel_&, @function; query_kernel_&: mov $$&, %eax; ret/' >$@
many.o: many.s
	cc -Wa,--noexecstack -c $< -o $@
many.so: many.o
	cc -shared $< -o $@

libsqlite3.a libcrypto.a libprotobuf.a libstdc++.so libz.so libexpat.so:
	ln -sf "$$(cc -print-file-name=$@)" $@
libpython3.11-pic.a:
	ln -sf /usr/lib/python3.11/config-3.11-x86_64-linux-gnu/$@ $@

# Made from the members that Tenon and ORC link. Debian's own libcrypto.so would not do: it can never be unloaded.
libcrypto.so: libcrypto.a
	cc -shared -Wl,-Bsymbolic -u EVP_DigestInit_ex $< -o $@

query.so: query.o libsqlite3.a
	cc -shared -Wl,-Bsymbolic $^ -lm -o $@

googletest := /usr/src/googletest
large.bc:
	clang++-22 -O0 -g -flto $(foreach part,googletest googlemock,-I$(googletest)/$(part) -I$(googletest)/$(part)/include) \
		-include src/gtest-all.cc -c $(googletest)/googlemock/src/gmock-all.cc -o $@
program.bc:
	clang++-22 -O2 -flto -I$(googletest)/googletest -I$(googletest)/googletest/include \
		-include src/gtest-all.cc -c $(googletest)/googletest/src/gtest_main.cc -o $@

filter-with-helpers.bc: filter.c helpers.c
	clang-22 -O2 -flto -include $(word 2,$^) -c $< -o $@

libmodules.a: module.c
	mkdir -p modules
	seq 0 999 | xargs -P 2 -I % clang-22 -O2 -flto -DNAME=module_% -DSEED=% -c $< -o modules/%.bc
	llvm-ar-22 rcs $@ modules/*.bc
dispatcher.c:
	{ seq -f 'int module_%g(int);' 0 999; echo 'static int (*const all[])(int) = {'; seq -f 'module_%g,' 0 999; \
		echo '}; int call_module(int which) { return all[which](0); }'; } >$@

orc_bench lljit_bench: %: %.cpp measure.h
	clang++-22 -O2 $$(llvm-config-22 --cxxflags) $< $$(llvm-config-22 --ldflags) -lLLVM -o $@
loader_bench: loader_bench.cpp measure.h
	clang++-22 -O2 $< -o $@
lto_bench: lto_bench.cpp measure.h
	clang++-22 -O2 -I$$(llvm-config-22 --includedir) $< $$(llvm-config-22 --ldflags) -lLTO \
		-Wl,-rpath,$$(llvm-config-22 --libdir) -o $@

all: large-elf.a large-macho.a large-coff.a
target-elf := x86_64-linux-gnu
target-macho := x86_64-apple-macos11
target-coff := x86_64-pc-windows-msvc
large/part000.c: large-program
	$< large
large-%.a: large/part000.c
	rm -rf $@ large/$* && mkdir large/$*
	cd large/$* && clang-22 --target=$(target-$*) -O0 -fno-stack-protector -c ../*.c
	llvm-ar-22 rcs $@ large/$*/*.o

all: $(foreach kind,objects symbols relocations,scaling/$(kind)-small.a scaling/$(kind)-large.a)
count-objects := 1000
count-symbols := 10000
count-relocations := 100000
scaling/%-small.a: $(here)inputs/scaling
	mkdir -p scaling && $< $* $(count-$*) $@
scaling/%-large.a: $(here)inputs/scaling
	mkdir -p scaling && $< $* $(count-$*)0 $@
