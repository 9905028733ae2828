// A stand-in for the little of Unreal's header that the plugin uses.
#pragma once

class IModuleInterface {
public:
    virtual ~IModuleInterface() = default;
    virtual void StartupModule() {}
};

#define GAME_EXPORT extern "C" __attribute__((visibility("default")))

#define IMPLEMENT_MODULE(Class, Name)                                                                                  \
    GAME_EXPORT IModuleInterface* InitializeModule() { return new Class(); }
