// The values that Game takes and gives. sprout.h documents each field.
using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Sprout
{
    public enum Status { Ok, Invalid, NotFound, IO, NoSpace, Corrupt, Untrusted, Network, Timeout, Cancelled, Version, Busy, Absent }
    public enum Priority { High = 1, Normal = 2, Low = 3 }
    public enum Outlook { Known, Counting, NoRate, Offline }
    public enum Update { UpToDate, Available, Required }

    /// <summary>Any failure but FileNotFoundException and OperationCanceledException.</summary>
    public sealed class SproutException : IOException
    {
        public SproutException(Status status, string message) : base(message) { Status = status; }
        public Status Status { get; }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Info
    {
        public readonly long Size;
        readonly uint isFolder;
        public readonly int Mode;
        public readonly int Level;
        public readonly int LevelCount;

        public bool IsFolder => isFolder != 0;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Progress
    {
        public readonly long InstallSize;
        public readonly long InstallPresent;
        public readonly long Queued;
        public readonly long Downloaded;
        public readonly long Rate;
        readonly long offline;

        public bool IsOffline => offline != 0;
    }

    /// <summary>A file, folder or tag, and the level or bytes of each file that make it playable.</summary>
    public struct Need
    {
        public const uint Coarsest = uint.MaxValue;

        public string Path;
        public string Tag;
        public uint Level;
        public ulong Offset;
        public ulong Size;
    }

    /// <summary>Seconds are 0 only when the bytes are here, and -1 when Outlook says why they are not known.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Forecast
    {
        public readonly Outlook Outlook;
        public readonly double PlayableSeconds;
        public readonly double CompleteSeconds;
        public readonly long PlayableBytes;
        public readonly long CompleteBytes;
        public readonly long AheadBytes;
        public readonly long Rate;
    }

    public struct Release
    {
        public string Name;
        public string Version;
        public string UpdateVersion;
        public Update Update;
    }

    public sealed class Login
    {
        /// <summary>Bytes rather than a string, so that Array.Clear can wipe it once it is sent.</summary>
        public byte[] Ticket;
        public string ServerId;
        public string ServerName;
        public string Host;
        public int Port;

        /// <summary>What `sprout play` handed over; null if it handed over nothing, or it was taken already.</summary>
        public static Login Take()
        {
            IntPtr login = Marshal.AllocHGlobal(Native.LoginSize);
            try
            {
                Status status = Native.sprout_take_login(login, Native.LastError);
                if (status == Status.NotFound) return null;
                Native.Check(status);
                return new Login
                {
                    Ticket = Native.Copy(login),
                    ServerId = Native.Decode(login + Native.LoginServerId),
                    ServerName = Native.Decode(login + Native.LoginServerName),
                    Host = Native.Decode(login + Native.LoginHost),
                    Port = Marshal.ReadInt32(login, Native.LoginPort),
                };
            }
            finally
            {
                Native.sprout_wipe_login(login);
                Marshal.FreeHGlobal(login);
            }
        }
    }
}
