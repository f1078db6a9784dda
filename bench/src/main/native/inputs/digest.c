// Succeeds if SHA-256 of "abc" begins as it should.
#include <openssl/evp.h>

int main(void) {
    unsigned char digest[32];
    return !EVP_Digest("abc", 3, digest, NULL, EVP_sha256(), NULL) || digest[0] != 0xba || digest[1] != 0x78;
}
