/*
 * Adds one of the JDK's own shutdown hooks, for LastHook.java. JNI may call what Java code may not. This is in C since
 * JNI's local references do not last from one downcall to the next.
 */
#include <stdint.h>

typedef void *object;
typedef void *const *const *jni;

/* A function of JNI's, by its number in the specification. */
#define JNI(number, result, ...) ((result(*)(jni, ##__VA_ARGS__))(*env)[number])
#define FindClass JNI(6, object, const char *)
#define ExceptionClear JNI(17, void)
#define PushLocalFrame JNI(19, int, int)
#define PopLocalFrame JNI(20, object, object)
#define GetObjectClass JNI(31, object, object)
#define GetFieldID JNI(94, void *, object, const char *, const char *)
#define GetObjectField JNI(95, object, object, void *)
#define SetObjectField JNI(104, void, object, void *, object)
#define GetStaticMethodID JNI(113, void *, object, const char *, const char *)
#define CallStaticObjectMethodA JNI(116, object, object, void *, const int64_t *)
#define CallStaticVoidMethodA JNI(143, void, object, void *, const int64_t *)
#define GetStaticFieldID JNI(144, void *, object, const char *, const char *)
#define GetStaticObjectField JNI(145, object, object, void *)
#define GetObjectArrayElement JNI(173, object, object, int)
#define ExceptionCheck JNI(228, uint8_t)

enum { GET_ENV = 6, JNI_VERSION_1_8 = 0x10008, LOCAL_REFERENCES = 16 };

/* Each step that returns null has thrown. */
static int offer(jni env, int slot) {
    object threads, thread, shutdown, hooks;
    void *current_thread, *hook_field, *add, *hooks_field;
    if (!(threads = FindClass(env, "java/lang/Thread"))
        || !(current_thread = GetStaticMethodID(env, threads, "currentThread", "()Ljava/lang/Thread;"))
        || !(thread = CallStaticObjectMethodA(env, threads, current_thread, 0)) || ExceptionCheck(env)
        || !(hook_field = GetFieldID(env, GetObjectClass(env, thread), "hook", "Ljava/lang/Runnable;"))
        || !(shutdown = FindClass(env, "java/lang/Shutdown"))
        || !(add = GetStaticMethodID(env, shutdown, "add", "(IZLjava/lang/Runnable;)V"))
        || !(hooks_field = GetStaticFieldID(env, shutdown, "hooks", "[Ljava/lang/Runnable;"))
        || !(hooks = GetStaticObjectField(env, shutdown, hooks_field)))
        return 0;

    int64_t arguments[] = {slot, 1 /* even during a shutdown */, (intptr_t)GetObjectField(env, thread, hook_field)};
    CallStaticVoidMethodA(env, shutdown, add, arguments);
    ExceptionClear(env); /* The slot may be taken, or its turn may have passed. */
    object occupant = GetObjectArrayElement(env, hooks, slot);
    if (ExceptionCheck(env)) return 0;
    SetObjectField(env, thread, hook_field, occupant);
    return 1;
}

/*
 * Offers the Runnable in the calling thread's field `hook` for a slot, and leaves in that field what the slot then
 * holds. Returns 0 if this JDK keeps its hooks in another way.
 */
__attribute__((section(".first"))) int64_t offer_system_hook(void *const *const *vm, int64_t slot) {
    jni env;
    if (((int (*)(const void *, jni *, int))(*vm)[GET_ENV])(vm, &env, JNI_VERSION_1_8) != 0) return 0;
    int offered = 0;
    if (PushLocalFrame(env, LOCAL_REFERENCES) == 0) {
        offered = offer(env, slot);
        PopLocalFrame(env, 0);
    }
    ExceptionClear(env);
    return offered;
}
