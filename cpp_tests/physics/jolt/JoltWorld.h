// The least that Jolt needs before it can step: two layers, and one thread.
#pragma once

#include "Native/Adapters/Jolt.h"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/RegisterTypes.h>

#include <optional>

struct FJoltStarted {
    FJoltStarted() {
        if (JPH::Factory::sInstance == nullptr) {
            JPH::RegisterDefaultAllocator();
            JPH::Factory::sInstance = new JPH::Factory;
            JPH::RegisterTypes();
        }
    }
};

struct FJoltWorld : FJoltStarted {
    static constexpr JPH::ObjectLayer kStill = 0, kMoving = 1;
    static constexpr float kStepSeconds = 1.0F / 60;

    JPH::ObjectLayerPairFilterTable Pairs{2};
    JPH::BroadPhaseLayerInterfaceTable Layers{2, 2};
    std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> Filter;
    JPH::TempAllocatorImpl Scratch{16 << 20};
    JPH::JobSystemSingleThreaded Jobs{JPH::cMaxPhysicsJobs};
    JPH::PhysicsSystem Physics;

    FJoltWorld() {
        for (const JPH::ObjectLayer Layer : {kStill, kMoving}) {
            Pairs.EnableCollision(Layer, kMoving);
            Layers.MapObjectToBroadPhaseLayer(Layer, JPH::BroadPhaseLayer(uint8_t(Layer)));
        }
        Physics.Init(1024, 0, 8192, 8192, Layers, Filter.emplace(Layers, 2, Pairs, 2), Pairs);
    }

    void Step() { Physics.Update(kStepSeconds, 1, &Scratch, &Jobs); }
};
