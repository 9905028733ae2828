# Builds the parts of PhysX that the tests and the benchmark use, from the sources in the physx-sys crate.
# scripts/engines.sh runs it.
cmake_minimum_required(VERSION 3.20)
project(PhysX CXX)

set(source "${PHYSX_ROOT}/source")
file(GLOB_RECURSE headers "${source}/*.h")
list(FILTER headers EXCLUDE REGEX "/windows/|/physxvehicle2/")
list(TRANSFORM headers REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

add_library(physx STATIC)
target_include_directories(physx PRIVATE "${PHYSX_ROOT}/include" ${folders})
target_compile_definitions(physx PRIVATE NDEBUG PX_PHYSX_STATIC_LIB DISABLE_CUDA_PHYSX PX_SUPPORT_PVD=0 PX_SUPPORT_OMNI_PVD=0)
target_compile_options(physx PRIVATE -std=c++14 -w -fno-exceptions -fno-rtti -fno-strict-aliasing -ffunction-sections -fdata-sections
    -fvisibility=hidden)
set_target_properties(physx PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Much of the time goes on reading these. A unity build would save more, but PhysX's files reuse names.
target_precompile_headers(physx PRIVATE <PxPhysicsAPI.h> <foundation/PxVecMath.h> <foundation/PxVecTransform.h>
    <foundation/PxHashMap.h> <foundation/PxPool.h>)

set(patterns foundation common task geomutils lowlevel lowlevelaabb lowleveldynamics simulationcontroller scenequery
    physx physxcharacterkinematic physxcooking physxvehicle)
list(TRANSFORM patterns APPEND "/*.cpp")
foreach(name CpuWorkerThread DefaultCpuDispatcher DefaultErrorCallback DefaultSimulationFilterShader DefaultStreams
        RigidBodyExt SceneQueryExt SimpleFactory TriangleMeshExt)
    list(APPEND patterns physxextensions/src/Ext${name}.cpp)
endforeach()
list(TRANSFORM patterns PREPEND "${source}/")
file(GLOB_RECURSE files ${patterns})
list(FILTER files EXCLUDE REGEX "/(windows|omnipvd|gpu|device)/|/[A-Za-z]*(Pvd|MetaData)[A-Za-z]*.cpp$")
target_sources(physx PRIVATE ${files} "${source}/physxvehicle/src/PxVehicleMetaData.cpp")

install(DIRECTORY "${PHYSX_ROOT}/include" DESTINATION .)
install(TARGETS physx DESTINATION lib)
