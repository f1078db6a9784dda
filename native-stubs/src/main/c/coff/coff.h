/* What COFF code needs of Tenon on every system. This folder is compiled both into Windows' helpers and into the adapters. */
#ifndef TENON_COFF_H
#define TENON_COFF_H

#ifdef _WIN32
#include "windows/support.h"
#undef WIN64 /* MinGW has it as a number */
#define WIN64
#define HIDDEN
#else
#include "win64/exits.h"
#define OWN ADAPT
#define OWN_VARIABLE VARIABLE
#define STATIC_VARIABLE VARIABLE
#define HIDDEN __attribute__((visibility("hidden")))
#endif

/* Says whether this thread is the one to do what is done once. Then it must finish, with a state that is not -1. */
bool begin_once(int32_t *state);
void finish_once(int32_t *state, int32_t result);

#endif
