// Loads the plugin's module and two game modules from beside itself, as an editor would. It does not link the library.
#include "Modules/ModuleManager.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

class FTerrainWorld;

template <typename TFunction> TFunction* Load(const char* Module, const char* Name) {
    void* Handle = dlopen(Module, RTLD_NOW | RTLD_LOCAL);
    void* Found = Handle == nullptr ? nullptr : dlsym(Handle, Name);
    if (Found == nullptr) {
        std::puts(dlerror());
        std::exit(1);
    }
    return reinterpret_cast<TFunction*>(Found);
}

int main() {
    using FDig = void(FTerrainWorld*);
    IModuleInterface* Plugin = Load<IModuleInterface*()>("libOrreryTerrainCoreModule.so", "InitializeModule")();
    Plugin->StartupModule();
    FTerrainWorld* World = Load<FTerrainWorld*()>("libDigger.so", "MakeWorld")();
    const bool bSeen =
        Load<bool(FTerrainWorld*, FDig*)>("libSurveyor.so", "SeesTheDig")(World, Load<FDig>("libDigger.so", "Dig"));
    delete Plugin;
    std::puts(bSeen ? "One module saw what the other dug." : "FAILED: the dig was not seen.");
    return bSeen ? 0 : 1;
}
