/* pwd.h, whose record has three more fields on Darwin. */
#include "darwin.h"
#include <pwd.h>

struct user {
    char *name, *password;
    uid_t user;
    gid_t group;
    long password_changes;
    const char *class;
    char *full_name, *home, *shell;
    long expires;
};

static struct user *convert(const struct passwd *host, struct user *user) {
    if (!host) return NULL;
    *user = (struct user){host->pw_name,  host->pw_passwd, host->pw_uid,   host->pw_gid, 0, "",
                          host->pw_gecos, host->pw_dir,    host->pw_shell, 0};
    return user;
}

#define LOOKUP(function, key_type)                                                                                     \
    int darwin_##function##_r(key_type key, struct user *user, char *texts, size_t room, struct user **result) {       \
        struct passwd host, *found;                                                                                    \
        int error = function##_r(key, &host, texts, room, &found);                                                     \
        *result = convert(found, user);                                                                                \
        return error_to_darwin(error);                                                                                 \
    }                                                                                                                  \
    struct user *darwin_##function(key_type key) {                                                                     \
        static struct user shared;                                                                                     \
        return convert(function(key), &shared);                                                                        \
    }

LOOKUP(getpwuid, uid_t)
LOOKUP(getpwnam, const char *)
