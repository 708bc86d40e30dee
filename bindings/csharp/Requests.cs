using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Sprout
{
    // Turns libsprout's events into tasks, on a thread that runs only while some are open.
    internal sealed class Requests
    {
        const int LookMs = 100; // how long a disposed game may stay attached

        readonly GameHandle game;
        readonly Dictionary<ulong, TaskCompletionSource<string>> open = new Dictionary<ulong, TaskCompletionSource<string>>();
        ulong lastCookie;
        bool listening;

        public Requests(GameHandle game) { this.game = game; }

        // `ask` makes the call with the cookie that it is given. The task's result is the event's path.
        public Task<string> Start(Func<ulong, Status> ask)
        {
            var request = new TaskCompletionSource<string>(TaskCreationOptions.RunContinuationsAsynchronously);
            lock (open)
            {
                Status status = ask(++lastCookie);
                if (status != Status.Ok) return Task.FromException<string>(Native.LastFailure(status));
                open.Add(lastCookie, request);
                if (!listening) new Thread(Listen) { IsBackground = true, Name = "Sprout" }.Start();
                listening = true;
            }
            return request.Task;
        }

        public void CancelAll()
        {
            lock (open)
            {
                foreach (var request in open.Values) request.SetCanceled();
                open.Clear();
            }
        }

        void Listen()
        {
            try
            {
                for (bool more = true; more;)
                {
                    Native.Event next;
                    bool any = Native.sprout_next_event(game, LookMs, out next) != 0;
                    lock (open)
                    {
                        if (any) Finish(next);
                        more = listening = open.Count > 0;
                    }
                }
            }
            catch (ObjectDisposedException)
            {
                CancelAll();
            }
        }

        void Finish(Native.Event next)
        {
            TaskCompletionSource<string> request;
            if (!open.TryGetValue(next.cookie, out request)) return;
            open.Remove(next.cookie);
            if (next.status == Status.Ok) request.SetResult(Native.Decode(next.path));
            else request.SetException(Native.Failure(next.status, Native.Decode(next.message)));
        }
    }
}
