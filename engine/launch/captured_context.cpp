#include "engine/launch/captured_context.hpp"

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// A program has such a group either as what it split off, or as what remained.
std::optional<CUdevResource> group_of(unsigned multiprocessors, const CUdevResource& all) {
    for (const unsigned flags : {0U, unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING}})
        for (const unsigned split_off : {multiprocessors, all.sm.smCount - multiprocessors}) {
            std::array<CUdevResource, 2> parts{};
            unsigned groups = 1;
            if (driver().cuDevSmResourceSplitByCount(parts.data(), &groups, &all, &parts[1], flags, split_off) !=
                CUDA_SUCCESS)
                continue;
            for (const CUdevResource& part : parts)
                if (part.sm.smCount == multiprocessors) return part;
        }
    return std::nullopt;
}

}  // namespace

Result<std::unique_ptr<CapturedContext>> CapturedContext::enter(const Capture& capture, int device) {
    auto context = std::make_unique<CapturedContext>();
    driver().cuCtxGetCurrent(&context->primary_);
    driver().cuCtxGetLimit(&context->usual_persisting_bytes_, CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
    // A limit that cannot be set shows when the captured cubin fails to reproduce its output or its time.
    driver().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, capture.stack_bytes);
    driver().cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, capture.heap_bytes);
    if (capture.persisting_l2_bytes)
        driver().cuCtxSetLimit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, *capture.persisting_l2_bytes);
    if (capture.multiprocessors) SPILLWAY_TRY(context->enter_green_context(*capture.multiprocessors, device));
    return context;
}

Result<> CapturedContext::enter_green_context(int multiprocessors, int device) {
    const std::string doing = fmt("Making a green context of {} SMs, as the captured launch had,", multiprocessors);
    if (driver().cuGreenCtxCreate == nullptr) return bad_input(doing + " needs driver 550 or later.");
    CUdevice handle = 0;
    CUdevResource all{};
    SPILLWAY_TRY(check(driver().cuDeviceGet(&handle, device), doing, ErrorKind::bad_input));
    SPILLWAY_TRY(
        check(driver().cuDeviceGetDevResource(handle, &all, CU_DEV_RESOURCE_TYPE_SM), doing, ErrorKind::bad_input));
    auto group = group_of(multiprocessors, all);
    if (!group) return bad_input(doing + " is not possible on this GPU. Capture the launch again on this one.");
    CUdevResourceDesc description = nullptr;
    CUcontext context = nullptr;
    CUresult status = driver().cuDevResourceGenerateDesc(&description, &*group, 1);
    if (status == CUDA_SUCCESS)
        status = driver().cuGreenCtxCreate(&green_, description, handle, CU_GREEN_CTX_DEFAULT_STREAM);
    if (status == CUDA_SUCCESS) status = driver().cuCtxFromGreenCtx(&context, green_);
    if (status == CUDA_SUCCESS) status = driver().cuCtxSetCurrent(context);
    return check(status, doing, ErrorKind::bad_input);
}

CapturedContext::~CapturedContext() {
    driver().cuCtxSetCurrent(primary_);
    driver().cuCtxSetLimit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, usual_persisting_bytes_);
    if (green_ != nullptr) driver().cuGreenCtxDestroy(green_);
}

}  // namespace spillway
