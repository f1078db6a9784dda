; In the typed pointers of LLVM 14, which later versions still read.
$exact = comdat exactmatch
$largest = comdat largest
$all = comdat nodeduplicate
$same = comdat samesize
$local = comdat any

%inner = type { i8, i64 }
@exact = global i32 0, comdat
@largest = global i32 0, comdat
@all = global i32 0, comdat
@same = global [4 x i32] zeroinitializer, section "rows", comdat
@local = internal global i32 0, comdat
@follower = global i32 0, comdat($local)
@0 = private constant i8 1
@1 = global i8 2
@"\01verbatim" = global i8 3
@"?question" = global i8 4
@odd = common global { i1, i24, [2 x %inner], <3 x i16>, half, fp128 } zeroinitializer
@omitted = linkonce_odr unnamed_addr global i32 0
@omitted_constant = linkonce_odr local_unnamed_addr constant i32 0
@kept_variable = linkonce_odr local_unnamed_addr global i32 0
@elsewhere = available_externally global i32 0, section "not_here"
@tls = thread_local global i32 0
@tls_alias = thread_local alias i32, i32* @tls
@third = alias i32, i32* getelementptr inbounds ([4 x i32], [4 x i32]* @same, i32 0, i32 2)
@chained = hidden unnamed_addr alias i8, i8* bitcast (i32* @third to i8*)
@sum = alias i8, i8* inttoptr (i64 add (i64 ptrtoint (i32* @all to i64), i64 1) to i8*)
@llvm.used = appending global [2 x i8*] [i8* bitcast (i32* @exact to i8*), i8* @chained], section "llvm.metadata"

define linkonce void @once() { ret void }
declare extern_weak void @maybe()
declare void @llvm.trap()
