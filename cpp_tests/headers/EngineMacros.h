// Names that Unreal and windows.h define as macros. Each expands to something that cannot compile.
#pragma once

#define ORRERY_CLASH @a macro of the engine has this name @

#define check(...) ORRERY_CLASH
#define verify(...) ORRERY_CLASH
#define ensure(...) ORRERY_CLASH
#define TEXT(...) ORRERY_CLASH
#define min(...) ORRERY_CLASH
#define max(...) ORRERY_CLASH
#define PI ORRERY_CLASH
#define TWO_PI ORRERY_CLASH
#define DELTA ORRERY_CLASH
#define near ORRERY_CLASH
#define far ORRERY_CLASH
#define IN ORRERY_CLASH
#define OUT ORRERY_CLASH
#define ERROR ORRERY_CLASH
#define DELETE ORRERY_CLASH
#define OPAQUE ORRERY_CLASH
#define ABSOLUTE ORRERY_CLASH
#define GetMessage ORRERY_CLASH
#define LoadImage ORRERY_CLASH
#define CreateFile ORRERY_CLASH
