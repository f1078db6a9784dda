#include <jni.h>
#include <stdlib.h>
#include <string.h>

static jmethodID accept;

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
    jclass visitor = (*env)->FindClass(env, "example/words/Words$Visitor");
    accept = visitor ? (*env)->GetMethodID(env, visitor, "accept", "(Ljava/lang/String;)V") : NULL;
    return accept ? JNI_VERSION_1_8 : JNI_ERR;
}

JNIEXPORT jint JNICALL Java_example_words_Words_split(JNIEnv *env, jclass owner, jstring text, jobject visitor) {
    char *copy = calloc((*env)->GetStringUTFLength(env, text) + 1, 1), *rest;
    if (!copy) return -1;
    (*env)->GetStringUTFRegion(env, text, 0, (*env)->GetStringLength(env, text), copy);
    jint count = 0;
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest), count++) {
        jstring string = (*env)->NewStringUTF(env, word);
        if (string) (*env)->CallVoidMethod(env, visitor, accept, string);
        if ((*env)->ExceptionCheck(env)) break;
        (*env)->DeleteLocalRef(env, string);
    }
    free(copy);
    return count;
}
