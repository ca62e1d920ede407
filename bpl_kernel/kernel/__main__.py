"""Starts the kernel, as `kernel.json` asks."""

from ipykernel.kernelapp import IPKernelApp

from bpl_kernel.kernel.kernel import ChambersKernel

IPKernelApp.launch_instance(kernel_class=ChambersKernel)
# The control thread still has output to send. If the output thread stopped first, it would wait for ever.
if (control := IPKernelApp.instance().control_thread) and control.is_alive():
    control.stop()
    control.join()
