#include <gcrypt.h>
#include <stdio.h>

int main(void) {
  gcry_check_version(NULL);
  gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
  const int digests[] = {GCRY_MD_SHA1, GCRY_MD_SHA256, GCRY_MD_SHA512, GCRY_MD_SHA3_256, GCRY_MD_BLAKE2B_256};
  for (int i = 0; i < 5; i++) {
    unsigned char sum[64];
    gcry_md_hash_buffer(digests[i], sum, "mortise", 7);
    printf("%s %02x%02x%02x%02x\n", gcry_md_algo_name(digests[i]), sum[0], sum[1], sum[2], sum[3]);
  }
  printf("AES: %s\n", gcry_strerror(gcry_cipher_algo_info(GCRY_CIPHER_AES, GCRYCTL_TEST_ALGO, NULL, NULL)));
  printf("SHA256: %s\n", gcry_strerror(gcry_md_algo_info(GCRY_MD_SHA256, GCRYCTL_SELFTEST, NULL, NULL)));
}
