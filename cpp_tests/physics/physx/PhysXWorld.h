// The least that PhysX needs before it can step, on one thread. Any complaint from PhysX fails the test.
#pragma once

#include "Native/Adapters/PhysX.h"

#include <gtest/gtest.h>

#include <memory>

// What `PxInitVehicleSDK` calls. That function also links PhysX's serialisers, which are slow to compile.
namespace physx {
void setVehicleToleranceScale(const PxTolerancesScale& Scale);
void setVehicleDefaults();
} // namespace physx

using namespace physx;

struct FRelease {
    template <typename T> void operator()(T* Object) const { Object->release(); }
};
template <typename T> using TOwned = std::unique_ptr<T, FRelease>;

/// A process may have only one.
inline PxPhysics& Sdk() {
    struct FErrors : PxErrorCallback {
        void reportError(PxErrorCode::Enum /*Code*/, const char* Message, const char* File, int Line) override {
            ADD_FAILURE_AT(File, Line) << Message;
        }
    };
    static PxDefaultAllocator Allocator;
    static FErrors Errors;
    static PxPhysics* Made = [] {
        PxPhysics* Physics =
            PxCreatePhysics(PX_PHYSICS_VERSION, *PxCreateFoundation(PX_PHYSICS_VERSION, Allocator, Errors), {});
        setVehicleToleranceScale(Physics->getTolerancesScale());
        setVehicleDefaults();
        PxVehicleSetBasisVectors({0, 1, 0}, {1, 0, 0});
        return Physics;
    }();
    return *Made;
}

struct FPhysXWorld {
    static constexpr float kStepSeconds = 1.0F / 60;

    TOwned<PxMaterial> Soil{Sdk().createMaterial(0.8F, 0.8F, 0)}, Ice{Sdk().createMaterial(0, 0, 0)};
    TOwned<PxDefaultCpuDispatcher> Jobs{PxDefaultCpuDispatcherCreate(0)};
    TOwned<PxScene> Scene;

    explicit FPhysXWorld(const PxSceneFlags& Flags = {}) {
        Ice->setFrictionCombineMode(PxCombineMode::eMIN);
        PxSceneDesc Settings(Sdk().getTolerancesScale());
        Settings.gravity = {0, -9.81F, 0};
        Settings.cpuDispatcher = Jobs.get();
        Settings.filterShader = PxDefaultSimulationFilterShader;
        Settings.flags |= Flags;
        Scene.reset(Sdk().createScene(Settings));
    }

    PxRigidDynamic* AddBody(const PxGeometry& Shape, const PxVec3& At, PxMaterial& Material, float Mass = 1) {
        PxRigidDynamic* Body = PxCreateDynamic(Sdk(), PxTransform(At), Shape, Material, 1);
        PxRigidBodyExt::setMassAndUpdateInertia(*Body, Mass);
        Scene->addActor(*Body);
        return Body;
    }

    void Step() {
        Scene->simulate(kStepSeconds);
        Scene->fetchResults(true);
    }
};
