/* What a plugin's table holds while none of its callbacks is under way. These work when the JVM has gone. */

const char __tenon_plugin_no_callback[] = "this thread is not in one of the plugin's callbacks";

long __tenon_plugin_refuse(void) { return 0; }

const char *__tenon_plugin_error(void) { return __tenon_plugin_no_callback; }
