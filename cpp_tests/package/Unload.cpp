// Unload LIBRARY: closes the library while a thread that used it still lives, as an editor's hot reload does.
#include "Native/TerrainWorld.h"

#include <cstdio>
#include <dlfcn.h>
#include <future>
#include <thread>

#define FROM_LIBRARY(Name) reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))

/// Makes the calls that leave something in the thread's own storage: a failure, an edit and a snapshot.
bool Use(void* Library) {
    const FTerrainGridRecord Grid{0, 0, 1000, 64, 64};
    const FTerrainWorldOptions Options;
    const OrreryWorld* World = nullptr;
    const auto Create = FROM_LIBRARY(orrery_world_create_abi2);
    if (Create(nullptr, nullptr, &Options, &World) == ETerrainStatus::Ok ||
        Create(&Grid, nullptr, &Options, &World) != ETerrainStatus::Ok) {
        return false;
    }
    FSculptCommand Step;
    Step.Stroke = 1;
    Step.Radius_mm = 3'000;
    Step.Strength_mm = 100;
    const ESculptRefusal Refusal = FROM_LIBRARY(orrery_world_apply_brush)(World, &Step, nullptr, nullptr);
    FROM_LIBRARY(orrery_query_release)(FROM_LIBRARY(orrery_world_query)(World));
    FROM_LIBRARY(orrery_world_release)(World);
    return Refusal == ESculptRefusal::None;
}

int main(int Count, char** Arguments) {
    for (int Round = 0; Round < 2'000; ++Round) {
        void* Library = Count == 2 ? dlopen(Arguments[1], RTLD_NOW) : nullptr;
        if (Library == nullptr) {
            std::printf("Round %d: the library did not load\n", Round);
            return 1;
        }
        std::promise<bool> Used;
        std::promise<void> Closed;
        std::thread Worker([&] {
            Used.set_value(Use(Library));
            Closed.get_future().wait();
        });
        const bool bWorked = Used.get_future().get();
        dlclose(Library);
        Closed.set_value();
        Worker.join();
        if (!bWorked) {
            std::printf("Round %d: a call failed\n", Round);
            return 1;
        }
    }
    return 0;
}
