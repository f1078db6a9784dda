#include "common.h"
#include <sodium.h>
#include <unistd.h>

/* The system fails to read from a page that would fault. */
static int is_readable(const void *byte) {
    int ends[2];
    return pipe(ends) == 0 && write(ends[1], byte, 1) == 1;
}

int main(int count, char **names) {
    unsigned char *bytes = sample(), *box = malloc(LENGTH + crypto_box_SEALBYTES), *again = malloc(LENGTH);
    unsigned char public[32], signing[64], digest[64];
    SHOW(sodium_init()), SHOW(sodium_runtime_has_sse2()), SHOW(sodium_runtime_has_avx2());

    unsigned char *secret = sodium_malloc(32);
    SHOW(crypto_box_seed_keypair(public, secret, bytes)), SHOW(is_readable(secret + 31)), SHOW(is_readable(secret + 32));
    SHOW(sodium_mprotect_noaccess(secret)), SHOW(is_readable(secret)), SHOW(sodium_mprotect_readonly(secret));
    SHOW(sodium_mlock(digest, sizeof digest)), SHOW(sodium_munlock(digest, sizeof digest));

    FILE *file = fopen(names[1], "wb");
    SHOW(crypto_box_seal(box, bytes, LENGTH, public)), fwrite(box, 1, LENGTH + crypto_box_SEALBYTES, file), fclose(file);
    SHOW(fread(box, 1, LENGTH + crypto_box_SEALBYTES, fopen(names[2], "rb")));
    SHOW(crypto_box_seal_open(again, box, LENGTH + crypto_box_SEALBYTES, public, secret)), show_hash(again, LENGTH);
    box[99] ^= 1, SHOW(crypto_box_seal_open(again, box, LENGTH + crypto_box_SEALBYTES, public, secret)), sodium_free(secret);

    crypto_sign_seed_keypair(public, signing, bytes), crypto_sign_detached(digest, NULL, bytes, LENGTH, signing), show_hash(digest, 64);
    crypto_generichash(digest, 64, bytes, LENGTH, NULL, 0), show_hash(digest, 64);
    crypto_aead_chacha20poly1305_ietf_encrypt(box, NULL, bytes, LENGTH, NULL, 0, NULL, bytes, bytes), show_hash(box, LENGTH + 16);
    SHOW(crypto_pwhash(digest, 64, "password", 8, bytes, 2, 1 << 22, crypto_pwhash_ALG_ARGON2ID13)), show_hash(digest, 64);
    randombytes_buf(digest, 64), SHOW(memcmp(digest, digest + 32, 32) != 0);
    return puts("") < 0;
}
