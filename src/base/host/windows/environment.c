/* The C library's getenv has lost what its code page cannot spell, and its calendar starts in 1970,
 * so both come straight from the system. */
#include "base/host/environment.h"

#include "base/host/windows/win32.h"

#include <stdlib.h>

/* A caller never frees a value, so each different one is kept for as long as the process runs. */
typedef struct KeptValue {
    struct KeptValue *next;
    char *text;
} KeptValue;

static SRWLOCK kept_values_lock = SRWLOCK_INIT;
static KeptValue *kept_values;

/* Takes over the text. */
static const char *keep_value(char *text) {
    for (const KeptValue *kept = kept_values; kept; kept = kept->next) {
        if (strcmp(kept->text, text) == 0) {
            free(text);
            return kept->text;
        }
    }
    KeptValue *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = (KeptValue){.next = kept_values, .text = text};
        kept_values = kept;
    }
    return text;
}

static char *read_variable(const wchar_t *name) {
    DWORD room = GetEnvironmentVariableW(name, NULL, 0);
    wchar_t *value = room > 0 ? calloc(room, sizeof *value) : NULL;
    if (!value)
        return NULL;
    GetEnvironmentVariableW(name, value, room);
    char *text = utf8_from_wide(value);
    free(value);
    return text;
}

const char *environment_variable(const char *name) {
    wchar_t *wide_name = wide_from_utf8(name);
    char *text = wide_name ? read_variable(wide_name) : NULL;
    free(wide_name);
    if (!text)
        return NULL;
    AcquireSRWLockExclusive(&kept_values_lock);
    const char *value = keep_value(text);
    ReleaseSRWLockExclusive(&kept_values_lock);
    return value;
}

/* A FILETIME counts ticks of 100 ns from the start of 1601. */
enum { TICKS_PER_SECOND = 10000000, NANOSECONDS_PER_TICK = 100 };
#define SECONDS_FROM_1601_TO_1970 INT64_C(11644473600)

FileDate date_of_file_time(FILETIME time) {
    uint64_t ticks = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return (FileDate){.seconds = (int64_t)(ticks / TICKS_PER_SECOND) - SECONDS_FROM_1601_TO_1970,
                      .nanoseconds = (int64_t)(ticks % TICKS_PER_SECOND) * NANOSECONDS_PER_TICK};
}

int64_t clock_seconds(void) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return date_of_file_time(now).seconds;
}

struct tm calendar_time(int64_t seconds, TimeZone zone) {
    enum { FIRST_YEAR_OF_TM = 1900 };
    uint64_t ticks = ((uint64_t)seconds + SECONDS_FROM_1601_TO_1970) * TICKS_PER_SECOND;
    FILETIME moment = {.dwLowDateTime = (DWORD)ticks, .dwHighDateTime = (DWORD)(ticks >> 32)};
    SYSTEMTIME universal;
    /* Microsoft's strftime ends the process if it is given a day that there is not. */
    if (!FileTimeToSystemTime(&moment, &universal))
        return (struct tm){.tm_mday = 1};
    SYSTEMTIME parts;
    if (zone == ZONE_UNIVERSAL || !SystemTimeToTzSpecificLocalTime(NULL, &universal, &parts))
        parts = universal;
    enum { LAST_YEAR_OF_STRFTIME = 9999 };
    return (struct tm){.tm_year = MIN(parts.wYear, LAST_YEAR_OF_STRFTIME) - FIRST_YEAR_OF_TM,
                       .tm_mon = parts.wMonth - 1,
                       .tm_mday = parts.wDay,
                       .tm_wday = parts.wDayOfWeek,
                       .tm_hour = parts.wHour,
                       .tm_min = parts.wMinute,
                       .tm_sec = parts.wSecond};
}
