/*
 * A batch of gates, which GateBatch.java copies and fills in. A gate stands in front of one of the JDK's upcall stubs,
 * since a stub aborts the process if it cannot attach its thread to the JVM. The gate jumps to the stub if the thread
 * is attached or can be, and otherwise returns zero. Its frame is gone by the time that the stub runs.
 *
 * HotSpot refuses to attach its own "VM Thread", which runs the C library's exit handlers for System.exit and
 * Runtime.halt. After DestroyJavaVM it calls every thread detached, and refuses them all.
 *
 * A thread that the gate has attached must be detached as it ends. Where there is a thread-specific key whose destructor
 * does that, the gate sets it. Otherwise the gate detaches the thread now and leaves all to the stub, which is second
 * best: DestroyJavaVM could finish in between.
 */
#define GATES 64
#define GATE_SIZE 16

/* Each gate has a slot of writable memory. */
#define SLOT_SIZE 16
#define SLOT_STUB 0        /* 0 while the gate is not in use */
#define SLOT_RESULT_SIZE 8 /* of a struct that is returned in the caller's memory, or 0 */

/* Offsets in JNI's JNIInvokeInterface. */
#define DETACH_CURRENT_THREAD 40
#define GET_ENV 48
#define ATTACH_CURRENT_THREAD_AS_DAEMON 56

#define JNI_VERSION_1_8 0x10008

        .macro  header
batch:
slots:          .quad 0
java_vm:        .quad 0
errno_location: .quad 0
set_specific:   .quad 0                 /* pthread_setspecific, or 0 if there is no key */
                .long described - batch, end - batch, unwind_data - batch
detaching_key:  .long 0
        .balign 64
        .endm
