#include "Modules/ModuleManager.h"
#include "Native/SculptCommand.h"

class FOrreryTerrainCoreModule : public IModuleInterface {
public:
    // Without a call the linker would drop the library from this module. With one, the library is loaded from beside
    // it before any game module, whose binary lies in another folder, asks for it by name.
    void StartupModule() override { CheckSculptCommand(FSculptCommand{}, FSculptLimits{}); }
};

IMPLEMENT_MODULE(FOrreryTerrainCoreModule, OrreryTerrainCore)
