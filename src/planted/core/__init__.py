"""What every family shares: results, errors, threads, progress and the kernel decorator."""
