// Rust's standard library takes random bytes from this library. Windows 10 has it; Wine 8.0 doesn't.

unsigned char SystemFunction036(void *buffer, unsigned long length); // RtlGenRandom

__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long length) {
    return SystemFunction036(buffer, (unsigned long)length);
}
