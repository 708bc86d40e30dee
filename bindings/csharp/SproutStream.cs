using System;
using System.IO;
using System.Threading;
using System.Threading.Tasks;

namespace Sprout
{
    /// <summary>A read-only, seekable stream of one level of a file. A read waits for bytes that are not here yet, and
    /// is short only at the end.</summary>
    public sealed class SproutStream : Stream
    {
        readonly FileHandle file;
        readonly Requests requests;
        readonly Info info;
        long position;

        internal SproutStream(FileHandle file, Requests requests)
        {
            this.file = file;
            this.requests = requests;
            Native.sprout_file_info(file, out info);
        }

        /// <summary>0 for the real file; higher is a coarser stand-in.</summary>
        public int Level => info.Level;

        public override bool CanRead => !file.IsClosed;
        public override bool CanSeek => !file.IsClosed;
        public override bool CanWrite => false;
        public override bool CanTimeout => true;
        public override long Length => info.Size;

        /// <summary>In milliseconds. At 0, a read of bytes that are not here fails at once with Status.Absent.</summary>
        public override int ReadTimeout { get; set; } = Timeout.Infinite;

        public override long Position
        {
            get { return position; }
            set { Seek(value, SeekOrigin.Begin); }
        }

        public override long Seek(long offset, SeekOrigin origin)
        {
            long target = offset + (origin == SeekOrigin.Begin ? 0 : origin == SeekOrigin.Current ? position : Length);
            if (target < 0) throw new IOException("cannot seek before the start of the file");
            return position = target;
        }

        public override int Read(byte[] buffer, int offset, int count) =>
            Read(new ArraySegment<byte>(buffer, offset, count), ReadTimeout, IntPtr.Zero);

        /// <summary>Ends at once if the bytes are here; otherwise it waits on another thread.</summary>
        public override async Task<int> ReadAsync(byte[] buffer, int offset, int count, CancellationToken token)
        {
            var into = new ArraySegment<byte>(buffer, offset, count);
            token.ThrowIfCancellationRequested();
            int read;
            if (TryRead(into, 0, IntPtr.Zero, out read) == Status.Ok) return read;
            IntPtr cancel = Native.sprout_cancel_create();
            try
            {
                using (token.Register(() => Native.sprout_cancel_trigger(cancel)))
                    return await Task.Run(() => Read(into, ReadTimeout, cancel)).ConfigureAwait(false);
            }
            finally
            {
                Native.sprout_cancel_destroy(cancel);
            }
        }

        /// <summary>Ends when these bytes are here.</summary>
        public Task PrefetchAsync(long offset, long count, Priority priority = Priority.Normal)
        {
            if (offset < 0 || count < 0) throw new ArgumentOutOfRangeException(offset < 0 ? nameof(offset) : nameof(count));
            return requests.Start(cookie => Native.sprout_prefetch_range(file, offset, count, priority, cookie, Native.LastError));
        }

        int Read(ArraySegment<byte> into, int timeoutMs, IntPtr cancel)
        {
            int read;
            Native.Check(TryRead(into, timeoutMs, cancel, out read));
            return read;
        }

        Status TryRead(ArraySegment<byte> into, int timeoutMs, IntPtr cancel, out int read)
        {
            read = 0;
            if (into.Count == 0) return Status.Ok;
            var wait = new Native.Wait { timeoutMs = timeoutMs, cancel = cancel };
            UIntPtr count;
            Status status = Native.sprout_read(file, position, ref into.Array[into.Offset], (UIntPtr)into.Count, ref wait, out count, Native.LastError);
            read = (int)count;
            position += read;
            return status;
        }

        public override void Flush() { }
        public override void SetLength(long value) { throw new NotSupportedException("a game's files cannot be written"); }
        public override void Write(byte[] buffer, int offset, int count) => SetLength(0);

        protected override void Dispose(bool disposing)
        {
            if (disposing) file.Dispose();
            base.Dispose(disposing);
        }
    }
}
