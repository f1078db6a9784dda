/* The functions of Windows that Tenon calls. As in libc.h, every parameter and result is one machine word. */
typedef long long word;

word VirtualAlloc(word address, word size, word kind, word protection);
word VirtualFree(word address, word size, word kind);
word VirtualQuery(word address, word information, word size);
word CreateFileMappingW(word file, word security, word protection, word size_high, word size_low, word name);
word MapViewOfFileEx(word mapping, word access, word offset_high, word offset_low, word size, word address);
word UnmapViewOfFile(word address);
word FlushInstructionCache(word process, word address, word size);
word CloseHandle(word handle);

word RtlInstallFunctionTableCallback(word identifier, word base, word length, word callback, word context, word dll);
word RtlDeleteFunctionTable(word identifier);

word LoadLibraryExW(word name, word reserved, word flags);
word GetProcAddress(word module, word name);
word FreeLibrary(word module);
