#include "api/c_errors.hpp"

#include "core/control.hpp"
#include "core/error.hpp"
#include "probe/devices.hpp"

namespace hnstune {

static thread_local std::string last_error;

hnstune_status guarded(const std::function<void()>& body) noexcept {
  try {
    body();
    return HNSTUNE_OK;
  } catch (const Stopped&) {
    last_error = "The tuning was cancelled. Its finished trials are kept, and the next goes on from them.";
    return HNSTUNE_CANCELLED;
  } catch (const OtherSource& error) {
    last_error = error.what();
    return HNSTUNE_OTHER_SOURCE;
  } catch (const Error& error) {
    last_error = error.what();
    return static_cast<hnstune_status>(error.status());
  } catch (const cl::Error& error) {
    last_error = describe(error);
    return HNSTUNE_NO_DEVICE;
  } catch (const std::exception& error) {
    last_error = error.what();
    return HNSTUNE_FAILED;
  }
}

Instance describe_usable(cl_device_id device) {
  Instance instance = describe_device(device).instance;
  if (!instance.unusable.empty()) fail(Status::no_device, "{} is unusable: {}.", instance.info.name, instance.unusable);
  return instance;
}

}  // namespace hnstune

const char* hnstune_error() { return hnstune::last_error.c_str(); }
