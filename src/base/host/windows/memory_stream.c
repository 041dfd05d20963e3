/* Microsoft's C library has no streams in memory. The nearest is a temporary file, which the system
 * keeps in its cache and deletes once it is closed. tmpfile would put it in the root of a drive. */
#include "base/host/memory_stream.h"

#include "base/host/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

static HANDLE create_scratch_file(const wchar_t *folder) {
    wchar_t path[MAX_PATH];
    if (!GetTempFileNameW(folder, L"asm", 0, path))
        return INVALID_HANDLE_VALUE;
    return CreateFileW(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                       NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE,
                       NULL);
}

bool memory_stream_open(MemoryStream *memory) {
    *memory = (MemoryStream){0};
    wchar_t folder[MAX_PATH + 1] = L"";
    GetTempPathW(COUNT_OF(folder), folder);
    HANDLE file = create_scratch_file(folder);
    if (file == INVALID_HANDLE_VALUE)
        file = create_scratch_file(L".");
    if (file == INVALID_HANDLE_VALUE)
        return false;
    int descriptor = _open_osfhandle((intptr_t)file, _O_RDWR | _O_BINARY);
    if (descriptor < 0) {
        CloseHandle(file);
        return false;
    }
    memory->stream = _fdopen(descriptor, "w+b");
    if (!memory->stream)
        _close(descriptor);
    return memory->stream != NULL;
}

bool memory_stream_close(MemoryStream *memory) {
    long size = ftell(memory->stream);
    if (size >= 0 && fseek(memory->stream, 0, SEEK_SET) == 0)
        memory->text = calloc((size_t)size + 1, 1);
    if (memory->text)
        memory->length = fread(memory->text, 1, (size_t)size, memory->stream);
    fclose(memory->stream);
    memory->stream = NULL;
    return memory->text != NULL;
}
